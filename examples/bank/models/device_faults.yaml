description: How long each device was out of service on a day.
time: day
key: [day, device_id]
incremental: {faults: 1d}
examples:
  - name: a fault over midnight
    inputs:
      faults:
        - {device_id: N01, began: "2024-03-01 23:30:00", ended: "2024-03-02 01:00:00"}
    expect:
      - {day: 2024-03-01, minutes_down: 30}
      - {day: 2024-03-02, minutes_down: 60}
