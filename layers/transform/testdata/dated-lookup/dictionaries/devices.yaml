source: {files: devices.csv}
columns: [{name: device, type: string}, {name: org, type: string}, {name: since, type: date}, {name: until, type: date}]
key: device
valid_from: since
valid_to: until
