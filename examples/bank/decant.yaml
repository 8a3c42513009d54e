# All data of this example is generated.
name: bank
timezone: Asia/Shanghai
