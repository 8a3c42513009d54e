description: Each device's approved transactions of a day, from both branches' journals.
time: day
key: [day, device_id]
incremental: {north: 0d, south: 0d}
