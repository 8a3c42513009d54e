label: Self-service devices, North
feed: north
use: self_service@1
with: {amount: amount, device_type: device_type, txn_type: txn_type, agent_type: agent_type}
