columns: [{name: device, type: string}, {name: at, type: datetime}]
key: org
time: at
lookups: [{dictionary: devices, match: device, at: at, take: org}]
