package examples

import (
	"fmt"
	"math/rand/v2"
	"time"
)

const transactionsPerDay = 30

// operation is one kind of transaction, in each branch's code.
type operation struct{ north, south string }

var (
	deposit    = operation{"0110", "DEP"}
	withdrawal = operation{"0210", "WDL"}
	fastCash   = operation{"0211", "FAST"}
	transfer   = operation{"0310", "TRF"}
	bill       = operation{"0410", "BILL"}
	reversal   = operation{"0900", "REV"}
)

// machines are each branch's devices, in the order of dictionaries/north_devices.yaml, with what is done at them.
var machines = []struct {
	kind       string
	operations []operation
}{
	{"ATM", []operation{withdrawal, withdrawal, withdrawal, fastCash, transfer, bill}},
	{"CDM", []operation{deposit, deposit, deposit, withdrawal}},
	{"KIOSK", []operation{bill, bill, transfer}},
	{"ATM", []operation{withdrawal, withdrawal, fastCash, transfer, bill}},
	{"CDM", []operation{deposit}},
	{"PRINTER", []operation{bill}},
}

// transaction is made up once, and written in the way of either branch.
type transaction struct {
	serial, machine, agent, fen int
	at                          time.Time
	card                        string
	operation                   operation
	declined                    bool
}

// generateBank writes, for each branch, one journal for each month up to yesterday, the devices' upkeep, and the core system's last days.
func generateBank(into files, _ string, now time.Time) {
	random := rand.New(rand.NewPCG(3, 4))
	start, end := history(now)
	generateCore(into, end)
	generateUpkeep(into, start, end)
	serial := 0
	for day := start; day.Before(end); day = day.AddDate(0, 0, 1) {
		for range transactionsPerDay {
			serial++
			into.addLine("inbox/north/generated-"+day.Format("2006-01")+".csv",
				"流水号,交易时间,设备号,卡号,原交易码,代理类型,金额,应答码", newTransaction(serial, day, random).north())
			into.addLine("inbox/south/generated-"+day.Format("2006-01")+".csv",
				"SEQ;DATE;TIME;OFFICE;TERMINAL;MACHINE;PAN;OPERATION;ISSUER;AMOUNT_FEN;STATE", newTransaction(serial, day, random).south())
		}
	}
}

func newTransaction(serial int, day time.Time, random *rand.Rand) transaction {
	t := transaction{
		serial: serial, machine: random.IntN(len(machines)), agent: []int{0, 0, 0, 0, 0, 0, 1, 1, 1, 2}[random.IntN(10)],
		fen: 10_000 * (1 + random.IntN(30)), at: day.Add(time.Duration(random.IntN(86400)) * time.Second),
		card: fmt.Sprintf("990000%010d", 7919*random.IntN(2000)), declined: random.IntN(25) == 0,
	}
	operations := machines[t.machine].operations
	t.operation = operations[random.IntN(len(operations))]
	if random.IntN(100) == 0 {
		t.operation = reversal
	} else if t.operation == bill {
		t.fen = 500 + random.IntN(40_000)
	}
	return t
}

func (t transaction) north() string {
	response := "00"
	if t.declined {
		response = "51"
	}
	return fmt.Sprintf("N%08d,%s,N%02d,%s,%s,%d,%d.%02d,%s\n",
		t.serial, t.at.Format(time.DateTime), t.machine+1, t.card, t.operation.north, t.agent+1, t.fen/100, t.fen%100, response)
}

func (t transaction) south() string {
	state := "OK"
	if t.declined {
		state = "DECLINED"
	}
	return fmt.Sprintf("%d;%s;%d;S%02d;%s;%s;%s;%s;%d;%s\n", t.serial, t.at.Format("20060102;150405"), 201+t.machine/3, t.machine+1,
		machines[t.machine].kind, t.card, t.operation.south, []string{"ONUS", "OFFUS", "FOREIGN"}[t.agent], t.fen, state)
}
