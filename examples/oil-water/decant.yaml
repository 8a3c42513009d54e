# All data of this example is generated.
name: oil_water
timezone: Asia/Shanghai
