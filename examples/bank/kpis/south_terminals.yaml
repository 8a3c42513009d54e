feed: south
use: growth@1
with: {entity: device_id, dormant_days: 30}
dimensions: [org_id]
