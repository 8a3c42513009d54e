name: p
timezone: Asia/Shanghai
