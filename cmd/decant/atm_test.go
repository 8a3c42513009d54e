package main

import "testing"

// atm is a feed with a key, a mask and a lookup that gives organisation and region.
func atm(more string) files {
	return files{
		"decant.yaml": "timezone: Asia/Shanghai",
		"dictionaries/devices.yaml": `source: {files: devices.csv}
columns: [{name: device, type: string}, {name: org, type: string}, {name: region, type: string}]
key: device`,
		"devices.csv": "device,org,region\nD1,Xihu,West\nD2,Binjiang,South\n",
		"feeds/atm.yaml": `source: {files: inbox/*.csv}
columns:
  - {name: id, type: string}
  - {name: at, type: datetime, format: "%d/%m/%Y %H:%M"}
  - {name: card, type: string, mask: card, pattern: '\d+'}
  - {name: device, type: string, required: true}
  - {name: amount, type: decimal, scale: 2, min: 0, required: true}
  - {name: memo, type: string}
key: id
time: at
lookups: [{dictionary: devices, match: device, take: [org, region]}]
max_rejects: 100%
` + more,
	}
}

const (
	atmHeader = "id,at,card,device,amount,memo\n"
	atmRows   = "SELECT id, card, amount, org FROM atm ORDER BY id"
	atmCells  = "id card amount org"
	faultyATM = atmHeader +
		"T1,05/03/2024 10:00,6200001111110001,D1,1.00,\n" +
		"T2,05/03/2024 10:01,6200002222220002,D2,2.0O,=1+1\n" +
		"T3,05/03/2024 10:02,6200003333330003,D9,3.00,000123456789012345678\n" +
		"T4,05/03/2024 10:03,6200004444440004,D1,,\"two\nlines\"\n" +
		"T1,05/03/2024 10:04,6200005555550005,D1,5.00,\n" +
		"T6,cut short\n"
)

func newATM(t *testing.T, more string) *operator {
	t.Helper()
	u := newOperator(t, atm(more))
	u.Write(files{"inbox/a.csv": faultyATM})
	u.does("run")
	return u
}
