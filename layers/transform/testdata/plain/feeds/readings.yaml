columns: [{name: station, type: string}, {name: level, type: float}]
