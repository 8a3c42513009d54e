# What editors say of each key, by the Go type that holds it: "English | Chinese", and then " | " and its choices, if only those are valid.
Project:
  name: The project's name, which prefixes its databases. | 项目名称，也是各数据库名称的前缀。
  timezone: The zone of times without an offset, and of KPI periods, such as Asia/Shanghai. The default is UTC. | 不带时区的时间和指标周期所用的时区，如 Asia/Shanghai。默认为 UTC。
  language: The language of reports, alerts and notices. | 报表、预警和通知所用的语言。 | en zh
  branch: The name of this branch office. | 本分支机构的名称。
  head_office: Where this branch ships its rows. | 本分支机构向何处报送数据。
  branches: The branches that this head office gathers from. | 总部汇集哪些分支机构的数据。
  connections: Databases, file servers, brokers, mail servers and robots, by name. | 按名称列出的数据库、文件服务器、消息服务器、邮件服务器和机器人。
  retention: How long each layer keeps its rows. | 各层数据的保留期限。
  notify: Where notices go. | 通知发往何处。
  api: The address and the limits of the API and the console. | API 和控制台的地址与限制。
  calendar: The dictionary of holidays and make-up working days. | 记录节假日和调休的字典。
  max_answer_rows: The most rows in a KPI's answer. The default is 100,000. | 指标查询结果的最大行数，默认为 100,000。
  login: How people log in with the accounts of a directory or a provider. | 如何用目录服务或身份提供方的账号登录。
  approval: The kinds of change that a second person must approve. | 须经第二人复核的变更种类。 | release undo correction
Login:
  ldap: Logs people in by LDAP or Active Directory. | 通过 LDAP 或 Active Directory 登录。
  oidc: Logs people in through an OpenID Connect provider. | 通过 OpenID Connect 身份提供方登录。
  recheck: How often users' groups are checked again. The default is 1m. | 每隔多久重新核对用户所在的组，默认为 1m。
  grace: How long users keep their access while the checks get no answer. The default is 15m. | 核对得不到响应时用户还能访问多久，默认为 15m。
LDAP:
  connection: The directory's servers, which are tried in order. | 目录服务器，按顺序尝试。
  type: The kind of directory. | 目录服务的种类。 | openldap active_directory
  bind_dn: The service account. | 服务账号。
  base_dn: Where users are searched for. | 在何处查找用户。
  group_base_dn: Where groups are searched for. The default is base_dn. | 在何处查找组，默认同 base_dn。
  user_filter: An LDAP filter that every user must match. | 每个用户都须满足的 LDAP 过滤条件。
  name_attribute: The attribute with the user's name. | 存放用户名的属性。
  id_attribute: The attribute that identifies an account for good. | 永久标识账号的属性。
  unencrypted: Turns StartTLS off, so that passwords cross the network in clear. | 关闭 StartTLS，密码将以明文在网络上传输。
  groups: The rights of each group. | 各个组的权限。
OIDC:
  connection: The connection that has the provider's issuer and the client secret. | 含有身份提供方 issuer 和客户端密钥的连接。
  client_id: The client's ID at the provider. | 在身份提供方登记的客户端 ID。
  request_scopes: The OAuth scopes to ask for beside openid. | 除 openid 外要申请的 OAuth scope。
  name_claim: The claim with the user's name. | 存放用户名的声明。
  groups_claim: The path to the claim with the user's groups. | 存放用户所在组的声明的路径。
  groups: The rights of each group. | 各个组的权限。
Grant:
  group: The group's DN in a directory, or its name at a provider. | 组在目录中的 DN，或在身份提供方的名称。
  roles: The roles of its members. | 其成员的角色。 | analyst regulator sender operator admin
  feeds: Limits them to these feeds, dictionaries and models. | 只限于这些数据源、字典和模型。
  scope: Limits them to the rows with these values. | 只限于具有这些取值的数据行。
  unmask: Lets them see the masked values of rejects in clear. | 允许查看异常数据中脱敏值的明文。
API:
  url: Where people reach the console, for the links in messages. | 控制台的访问地址，用于消息中的链接。
  rate: The most requests that one user or token may make in a second. | 每个用户每秒最多的请求数。
  timeout: How long a request may take. | 一次请求最长可用的时间。
  download_timeout: How long a download may take. | 一次下载最长可用的时间。
HeadOffice:
  connection: The connection that leads to head office. | 通往总部的连接。
  token: The token that head office has given this branch. | 总部发给本分支机构的令牌。
  feeds: The feeds to ship. | 要报送的数据源。
  every: How often the server ships. | 服务每隔多久报送一次。
Branches:
  names: The names of the branches. | 各分支机构的名称。
  connection: The file server on which branches leave their bundles. | 分支机构存放报送包的文件服务器。
  dictionaries: The dictionaries to hand out. | 要下发的字典。
  components: The components to hand out. | 要下发的组件。
Connection:
  url: The address, with its account. ${NAME} reads an environment variable. | 带账号的地址。${NAME} 读取环境变量。
  password_file: A file that has the password. | 存放密码的文件。
  headers: HTTP headers to send with each request. | 每次请求附带的 HTTP 头。
  ca_file: The certificates of the authorities to trust. | 要信任的证书颁发机构的证书。
  cert_file: This client's certificate. | 本客户端的证书。
  key_file: The private key of this client's certificate. | 本客户端证书的私钥。
  old_ciphers: Also allows TLS 1.0 and 1.1, RSA key exchange and 3DES, for a server that has nothing newer. | 同时允许 TLS 1.0、1.1、RSA 密钥交换和 3DES，用于不支持更新算法的服务器。
  host_key: The fingerprints of an SFTP server's public key, or of a SQL Server's certificate. | SFTP 服务器公钥的指纹，或 SQL Server 证书的指纹。
  known_hosts: A known_hosts file that has the SFTP server's key. | 含有 SFTP 服务器公钥的 known_hosts 文件。
  identity_file: The private key with which to log in by SFTP. | 登录 SFTP 所用的私钥。
Retention:
  ods_tmp: How long unfinished downloads are kept. | 未完成的下载保留多久。
  stg: How long a held batch is kept, at most as long as rejects are. | 暂扣的批次保留多久，最长与异常数据相同。
  ods_err: How long rejects and kept input are kept. | 异常数据和留存的输入文件保留多久。
  dw: How long a month stays in DW before it goes to the archive. | 每月数据在数据仓库中保留多久后归档。
  undo: How long a batch can be undone. | 批次在多久之内可以撤销。
  lock: How long the storage locks an archived file against deletion. | 归档文件在存储中锁定多久，期间不可删除。
  backups: How long a backup is kept once a newer one is verified. | 有了更新且已校验的备份后，旧备份保留多久。
Channel:
  connection: The mail server or the webhook. | 邮件服务器或 Webhook。
  format: How the message is laid out. | 消息的格式。 | plain slack dingtalk wecom feishu email
  to: The addresses that get the mail. | 收件人地址。
  from: The sender's address. | 发件人地址。
destination:
  connection: The mail server, the robot or the file server. | 邮件服务器、机器人或文件服务器。
  format: How the message is laid out. | 消息的格式。 | plain slack dingtalk wecom feishu email
  from: The sender's address. | 发件人地址。
  folder: A folder on this machine, or on the file server. | 本机或文件服务器上的文件夹。
  to: The addresses, or the dictionary that has each organisation's own. | 收件人地址，或记有各机构地址的字典。
addressBook:
  dictionary: The dictionary of organisations. | 机构字典。
  column: Its column of addresses, or of connections' names. | 其中存放地址或连接名称的列。
usingComponent:
  use: The component that this file builds on, as NAME or NAME@VERSION. | 本文件所用的组件，写作 名称 或 名称@版本。
  with: The values of the component's parameters. | 组件各参数的取值。
Feed:
  description: What the catalogue says of it. | 数据目录中的说明。
  source: Where the rows come from. | 数据从何处来。
  from: For a dictionary, another dictionary whose entries it starts from. | 仅用于字典：以另一个字典的条目为基础。
  rows: For a dictionary, its entries. | 仅用于字典：直接列出的条目。
  columns: The columns that are read. | 要读取的列。
  key: The columns whose values no two rows share. | 主键：任何两行都不相同的列。
  time: The date or datetime column that dates the rows. | 标明每行日期或时间的列。
  load: How a batch is combined with the rows that are there. The default is append. | 批次如何与已有数据合并，默认为 append。 | append merge replace sync scd2
  filter: An SQL condition. Rows for which it is false are set aside. | SQL 条件，不满足的行被过滤。
  resent: What happens to a known file name with new content. The default is hold. | 同名文件内容有变时如何处理，默认为 hold。 | hold replace append
  rules: SQL conditions. A row that fails one is rejected. | SQL 校验规则，不满足的行被拒绝。
  lookups: Dictionaries or master feeds in which each row is looked up. | 每行要查找的字典或主表。
  derive: Columns that are computed in SQL. | 用 SQL 计算的派生列。
  index: The order in which the rows are stored. The default is by time. | 数据的存储顺序，默认按时间。
  valid_from: For a dictionary, the column that says from when an entry holds. | 仅用于字典：条目生效时间所在的列。
  valid_to: For a dictionary, the column that says until when an entry holds. | 仅用于字典：条目失效时间所在的列。
  parent: For a dictionary, the column that has the key of the entry above. | 仅用于字典：上级条目的键所在的列。
  label_column: For a dictionary, the column that people see in place of the key. | 仅用于字典：代替代码显示给人看的列。
  surrogate: The name of a new column that numbers the keys. | 为主键编号的代理键列的名称。
  max_rejects: A count or a percentage of rejects past which the batch is held. The default is 10%. | 被拒行数或比例超过此值即暂扣批次，默认为 10%。
  max_deletes: How far a snapshot may shrink the feed before it is held. The default is 50%. | 快照使数据减少超过此值即暂扣，默认为 50%。
  keep_input: Keeps an encrypted copy of each file, for reprocessing. | 加密留存每个文件，以便重新处理。
  allow_loss: The columns whose stored values a change of this file may lose. | 允许因修改本文件而丢失已存数据的列。
  retention: Overrides the project's retention. | 覆盖项目的保留期限。
  version: Under merge, the column whose highest value wins. | 在 merge 模式下，取值最大者优先的列。
  changes: For a history, says that a delivery has only what has changed. | 用于拉链表：每次报送只含变化的行。
  deleted: For a history of changes, the SQL condition that marks the end of a key. | 用于增量拉链表：标记某个键已删除的 SQL 条件。
  expect: When data is due. | 数据应在何时到达。
Source:
  description: What the catalogue says of the source. | 数据目录中对来源的说明。
  files: Paths or patterns, which may have {date}, {yyyymmdd}, {revision} and captures. | 路径或通配模式，可含 {date}、{yyyymmdd}、{revision} 和路径取值。
  branches: At head office, the branches whose rows are gathered, or all. | 在总部：汇集哪些分支机构的数据，或 all。
  pick: With latest, only the newest file is read. | 取 latest 时只读最新的文件。 | all latest
  format: The format of the files or messages. The default is the file's extension. | 文件或消息的格式，默认按扩展名。 | csv tsv xlsx xls html htm dbf json jsonl ndjson xml fixed parquet hj212 text
  encoding: The text's encoding, such as gbk or gb18030. The default is utf-8. | 文本编码，如 gbk 或 gb18030，默认为 utf-8。
  separator: The text between fields, such as "|+|" or tab. | 字段分隔符，如 "|+|" 或 tab。
  decimal: The decimal mark. | 小数点符号。 | . ,
Arrangement:
  member: The files to read from a zip, by name or pattern. | 按名称或通配模式指定要读取的压缩包成员。
  max_unpacked: The most that an archive may unpack to, such as 20GB. | 解压后允许的最大体积，如 20GB。
  header: Write false if the file has no header, or list the names of all its fields. | 文件没有表头时写 false，或列出全部字段的名称。
  skip_first: How many lines to skip at the start. | 跳过开头的多少行。
  skip_last: How many lines to skip at the end. | 跳过末尾的多少行。
  terminator: Says that each line also ends in the separator. | 每行末尾也有分隔符。
  quote: With none, quotes are ordinary characters. With a double quote, RFC 4180 decides. | 取 none 时引号是普通字符；取双引号时严格按 RFC 4180。 | none "
  escape: Says that values have backslash escapes, as MySQL and PostgreSQL unload them. | 值中带有反斜杠转义，如 MySQL 和 PostgreSQL 的卸数。 | backslash
  totals: With none, rows of totals are loaded as data. | 取 none 时合计行也作为数据加载。 | none
  sheet: The sheets to read, by name or pattern. | 按名称或通配模式指定要读取的工作表。
  merged: Whether a merged cell gives its value to its first row or to all. | 合并单元格的值只给第一行，还是给所有行。 | first fill
  records: The path to the records in JSON or XML, such as data.items. | JSON 或 XML 中记录所在的路径，如 data.items。
  fields: The fields of a fixed-width file. | 定长文件的各字段。
  widths: What the widths of fixed fields count. | 定长字段的宽度按什么计算。 | characters bytes
  ragged: Says that a row may end early. | 允许行提前结束。
  crc: The checksums that HJ 212 packets may have. | HJ 212 报文可用的校验算法。 | standard modbus
  device_keys: A file with a device's MN and its SM4 key on each line, for HJ 212-2025. | 每行写有设备 MN 及其 SM4 密钥的文件，用于 HJ 212-2025。
  unpivot: Turns each cell of some wide columns into a record. | 把宽表中若干列的每个单元格转成一条记录。
  pivot: Joins the rows of a long table into one record. | 把长表的多行合成一条记录。
FixedField:
  name: The field's name. | 字段名称。
  start: Where it starts, counted from 1. The default is after the field before. | 起始位置，从 1 算起，默认紧接前一字段。
  width: How wide it is. | 字段宽度。
  repeat: How many such fields there are. They are numbered from 1. | 此字段重复的次数，从 1 开始编号。
  every: The distance from the start of one repeat to the next. | 相邻两次重复的起始位置之差。
Unpivot:
  name: The new source column that has the wide column's heading. | 存放宽列列名的新来源列。
  values: For each new source column, the wide columns whose cells it gets. | 每个新来源列取自哪些宽列。
Pivot:
  by: The columns that the rows of one record share. | 同一条记录的各行所共有的列。
  name: The column that says which reading a row has. | 标明该行是哪项读数的列。
  value: The column that has the reading. | 读数所在的列。
DropSource:
  temporary: Patterns for the names of files that are still being written. | 尚未写完的文件的名称模式。
  marker: The file that says that a data file is complete, such as "{name}.ok". | 表示数据文件已写完的标志文件，如 "{name}.ok"。
  control: The file that has the count and the sums of a data file. | 记有数据文件行数和合计的控制文件。
  control_pattern: A regular expression that reads the control file. | 用于解析控制文件的正则表达式。
  settle: How long a file must be unchanged before it is read, such as 2m. | 文件多久不变后才读取，如 2m。
  grows: Says that files are appended to, so that only their new lines are read. | 文件会不断追加，只读取新增的行。
  after: What happens to a file once it is published. | 文件发布之后如何处理。 | leave move delete
  move_to: The folder into which published files are moved. | 已发布的文件移到哪个文件夹。
TableSource:
  connection: The connection to read from. | 从哪个连接读取。
  table: The table or view to read. | 要读取的表或视图。
  query: A SELECT to read in place of a table. | 代替表的 SELECT 查询。
  where: A condition in the source's own SQL. | 用源库 SQL 写的条件。
  increment: How changes are found. Without it, each run reads all rows. | 如何发现变化。不写则每次读取全部数据。 | trigger log
  new_columns: What happens to columns that the source gains. | 源表新增的列如何处理。 | report load
  rate: The most to read in a second. | 每秒最多读取多少。
  chunk_rows: The rows in each batch of a first load. | 首次加载时每个批次的行数。
cursor:
  cursor: The column that rises with each change. | 随每次变化而增大的列。
  overlap: How far back each run reads again, for changes that were committed late. | 每次回读多长一段，以免漏掉晚提交的变化。
PolledSource:
  index: The Elasticsearch or OpenSearch index to read. | 要读取的 Elasticsearch 或 OpenSearch 索引。
  page_size: How many records to ask for at once. | 每页请求多少条记录。
  api: The path of a paged JSON API, on its connection. | 分页 JSON API 在其连接上的路径。
  next: Where an answer says how to get the next page. | 响应中指明下一页的位置。
  timeout: How long the server may take to answer. | 等待服务器响应的最长时间。
StreamSource:
  topic: The MQTT or Kafka topic to read. | 要读取的 MQTT 或 Kafka 主题。
  listen: The address on which HJ 212 devices connect. | 供 HJ 212 设备连接的监听地址。
  push: Says that senders post records to the API. | 由发送方通过 API 推送记录。
  every: How often the server makes a batch. | 服务每隔多久生成一个批次。
  cut_at: The size at which a batch is made sooner. | 达到此体积即提前生成批次。
  max_spool: The most that may wait on disk. | 磁盘上最多缓存多少数据。
  passwords: A file with a device's MN and its password on each line. | 每行写有设备 MN 及其密码的文件。
  max_connections: The most devices that are connected at once. | 同时连接的设备数上限。
  max_idle: How long a connection may be silent. | 连接最长可以空闲多久。
Field:
  name: The column's name. | 列名。
  type: The column's type. | 列的类型。 | string int decimal float bool date datetime
  scale: A decimal's places. | 小数位数。
  precision: A decimal's digits. The default is 18, and the most is 38. | 总位数，默认为 18，最多 38。
  required: Rejects a row that has no value here. | 此列为空即拒绝该行。
  mask: Hides the values, or a part of them, before they reach DW. | 在进入数据仓库之前全部或部分脱敏。 | card national_id phone name email redact hash none
sqlMask:
  sql: The SQL expression that masks the column. | 用于脱敏的 SQL 表达式。
Meaning:
  label: The words that people see in place of the name. | 代替名称显示给人看的文字。
  description: What the catalogue says of it. | 数据目录中的说明。
Column:
  from: The source's name for the column, or a placeholder such as "{date}". A list is joined with spaces. | 该列在来源中的名称，或 "{date}" 等占位符。多个名称的值以空格连接。
  optional: Says that the source may lack the column. | 来源中可以没有此列。
  format: How a date or time is written, such as "%d/%m/%Y", epoch, epoch_ms or excel. | 日期或时间的写法，如 "%d/%m/%Y"、epoch、epoch_ms 或 excel。
  round: Rounds surplus decimal places half up, where they would reject the row. | 多余的小数位四舍五入，而不是拒绝该行。
  trim: With false, a string keeps the white space at its ends. | 取 false 时保留字符串两端的空白。
  nulls: What the source writes for no value. | 来源中表示空值的写法。
  default: The value that takes the place of a null. | 用来代替空值的值。
  min: The lowest value that is allowed. | 允许的最小值。
  max: The highest value that is allowed. | 允许的最大值。
  in: The values that are allowed. | 允许的取值。
  pattern: A regular expression that the value must match. A group named value picks the part to keep. | 值必须匹配的正则表达式。名为 value 的分组指定要保留的部分。
  normalize: Ways in which the text is made uniform. | 文本的规范化方式。 | width accents upper lower spaces no_spaces
  strip: Text to take off either end, such as a unit. | 要从两端去掉的文字，如单位。
  replace: Whole values, and what is stored in their place. | 整个值及其替换值。
  clock_change: The instant to take for a local time that a clock change skips or repeats. | 夏令时切换时被跳过或重复的本地时间取哪个时刻。 | earlier later
  century: The century of years that have two digits, as 1900 or 2000. | 两位数年份所属的世纪，1900 或 2000。
  currency: The currency whose marks are taken off, such as CNY. | 可以去掉其符号的币种，如 CNY。
Rule:
  name: The rule's name. | 规则名称。
  check: An SQL condition. False fails, and null passes. | SQL 条件。为假则不通过，为空则通过。
  message: What a row that fails is told. | 不通过时给出的原因。
  description: What the catalogue says of it. | 数据目录中的说明。
Derive:
  sql: The SQL expression that gives the value. | 计算该值的 SQL 表达式。
  round: Rounds surplus decimal places half up, where they would reject the row. | 多余的小数位四舍五入，而不是拒绝该行。
Lookup:
  dictionary: The dictionary to look in. | 要查找的字典。
  feed: The master feed to look in. | 要查找的主表。
  match: 'This feed''s column for each key column there, as {ours: theirs} or one shared name. | 与对方各主键列对应的本表列，写作 {本表列: 对方列} 或双方共用的列名。'
  take: 'The columns to add. {new_name: name} renames one. | 要取回的列。{新名: 原名} 可改名。'
  missing: What happens to a row that has no entry. The default is reject. | 查不到条目时如何处理，默认为 reject。 | reject keep retry
  at: The column whose time picks a dated entry. | 按哪一列的时间选取带日期的条目。
Expectation:
  every: The longest silence, such as 15m. | 最长可以多久没有数据，如 15m。
  by: The time of day by which data is due, such as "06:30". | 数据每天最晚到达的时刻，如 "06:30"。
  days: The days on which data is due. | 哪些日子应有数据。 | mon tue wed thu fri sat sun working
  max_fall: How far the rows may fall below the usual, as a count or a percentage. | 行数最多可比平时少多少，可写行数或比例。
  lag_days: How many days after its date a delivery is due. The default is 1. | 报送应在数据日期之后几天到达，默认为 1。
  since: The first date that is due. | 从哪一天起应有数据。
  captures: 'The captures that are due, as in {branch: [north, south]}. | 应当报送的路径取值，如 {branch: [north, south]}。'
ModelSettings:
  description: What the catalogue says of the model. | 数据目录中对模型的说明。
  time: The date or datetime column that dates the rows. | 标明每行日期或时间的列。
  key: The columns whose values no two rows may share. | 主键：任何两行都不得相同的列。
  incremental: 'For each input that is read by day, how many earlier days a day needs, as in {txns: 0d}. | 按天读取的各输入，以及每天还需要之前几天的数据，如 {txns: 0d}。'
  rules: SQL conditions. A row that fails one holds the build. | SQL 校验规则，有一行不满足即暂扣本次构建。
  columns: The labels and descriptions of columns. | 各列的显示名称和说明。
  index: The order in which the rows are stored. The default is by time. | 数据的存储顺序，默认按时间。
  retention: Overrides the project's retention. | 覆盖项目的保留期限。
  examples: Small inputs with their expected result, for model test. | 供 model test 使用的小样例及其预期结果。
modelColumn:
  name: The column's name in the query. | 该列在查询中的名称。
ModelExample:
  name: The example's name. | 样例名称。
  inputs: The rows of each input. | 各输入的数据行。
  expect: All rows of the result, in any order. | 结果的全部行，顺序不限。
KPI:
  label: The words that people see in place of the KPI's name. | 代替指标名称显示给人看的文字。
  description: What the catalogue says of it. | 数据目录中的说明。
  feed: The feed or the model that it measures. | 所统计的数据源或模型。
  where: An SQL condition that picks the rows. | 筛选数据行的 SQL 条件。
  dimensions: The columns by which people can split the figures. | 可用于分组的维度列。
  measures: The figures. | 各项度量。
  bounds: Limits that hold a batch which would pass them. | 批次使度量越界即暂扣的界限。
  alerts: Limits that tell people when they are passed. | 度量越界即通知相关人员的预警。
  examples: A few rows, a query and the expected answer, for kpi test. | 供 kpi test 使用的样例数据、查询和预期结果。
dimension:
  name: The feed's column. | 数据源中的列。
  label: The words that head its column. | 该列的标题。
  hierarchy: The dictionary along whose parents it is added up. | 据其上下级关系汇总的字典。
Measure:
  name: The measure's name. | 度量名称。
  label: The words that head its column. | 该列的标题。
  description: What the catalogue says of it. | 数据目录中的说明。
  show: The unit in which reports show it, such as 万元 or "%". | 报表中显示的单位，如 万元 或 "%"。
  hidden: Leaves it out of answers unless it is asked for. | 除非点名查询，否则不出现在结果中。
  where: An SQL condition that picks its rows. | 筛选其数据行的 SQL 条件。
  window: Reads other rows than the period's, as to_date, before or a number of days such as 90d. | 读取本期之外的数据：to_date、before 或 90d 这样的天数。
  sum: The column to sum. | 要求和的列。
  count: The column whose values to count, or "*" for the rows. | 要计数的列，"*" 表示行数。
  avg: The column whose mean it is. | 要求平均值的列。
  min: The column whose lowest value it is. | 要求最小值的列。
  max: The column whose highest value it is. | 要求最大值的列。
  distinct: The column whose different values to count. | 要去重计数的列。
  quantile: The column whose quantile it is. | 要求分位数的列。
  level: The quantile's level, such as 0.95. The default is 0.5. | 分位点，如 0.95，默认为 0.5。
  last: The column whose last value in the period counts. | 取期内最后一个值的列。
  per: For last, the columns that tell one meter from another. | 用于 last：区分各个计量对象的列。
  closing: The balance whose sum on the period's last day it is. | 时点余额：取期末当天合计的列。
  daily_avg: The balance whose daily mean it is. | 日均：取每日合计平均值的列。
  elapsed: The unit in which it gives the length of the period. | 以何种单位给出本期已过的时长。 | seconds days
  ratio: Two measures, of which the first is divided by the second. | 两个度量，前者除以后者。
  expression: A formula of measures and numbers. | 由度量和数字组成的算式。
show:
  unit: The unit, such as 万元 or "%". | 单位，如 万元 或 "%"。
  divide_by: The power of ten by which the figure is divided. | 数值要除以的 10 的整数次幂。
  decimals: How many decimal places are shown. | 显示的小数位数。
  label: The words that head the column. | 该列的标题。
Bound:
  measure: The measure to check. | 要检查的度量。
  grain: The periods in which it is checked. The default is day. | 按什么周期检查，默认为 day。 | hour day week month quarter year
  by: The dimensions in whose groups it is checked. | 按哪些维度分组检查。
  change: Checks the growth on the period before, or on a year before. | 检查环比或同比的增幅。 | pop yoy
  min: The lowest value that passes, such as 0 or -50%. | 下限，如 0 或 -50%。
  max: The highest value that passes. | 上限。
  since: The first day that is checked. | 从哪一天起检查。
Alert:
  name: The alert's name. | 预警名称。
  label: The words that head its messages. | 其消息的标题。
  periods: How many periods in a row must be past the threshold. | 须连续多少期越界。
  notify: Where its messages go. The default is the project's channels. | 消息发往何处，默认为项目的通知渠道。
Example:
  name: The example's name. | 样例名称。
  with: For a component, the values of its parameters. | 用于组件：各参数的取值。
  dictionaries: Entries to use in place of the real dictionaries. | 代替真实字典使用的条目。
  rows: The rows, as the source would write them. | 数据行，按来源中的写法。
  query: The options of the query. | 查询的选项。
  expect: The whole answer, in order. | 完整的预期结果，按顺序列出。
Question:
  measures: The measures to give. The default is all that are not hidden. | 要给出的度量，默认为全部未隐藏的度量。
  by: The dimensions to split by. | 用于分组的维度。
  grain: The periods to split by. | 按什么周期分组。 | hour day week month quarter year
  from: The first day. | 起始日期。
  to: The last day. | 截止日期。
  period: A range by name, such as yesterday, this_month or last_30_days. | 用名称表示的期间，如 yesterday、this_month 或 last_30_days。
  where: Values that the rows must have, as in channel=atm. | 数据行须具有的取值，如 channel=atm。
  compare: The comparisons to add. | 要添加的比较。 | yoy pop ytd ytd_yoy year_start rank share
  moving: Adds each measure over so many periods. | 添加最近若干期的滚动值。
  rollup: The dimension along whose hierarchy to add up. | 沿哪个维度的层级汇总。
  depth: The one level of the hierarchy to keep. 1 is the top. | 只保留层级中的哪一级，1 为最高级。
  subtotals: Adds rows of totals. | 添加小计和合计行。
  sort: The columns to sort by. A minus sign sorts downwards. | 排序所依据的列，减号表示降序。
  top: How many rows to keep in each period. | 每期保留多少行。
  fill: Gives a row for each period and group, even without data. | 没有数据的周期和分组也给出一行。
Report:
  title: The words that head the report. | 报表标题。
  description: The words below the title. | 标题下方的说明。
  period: The days that it covers, by name. The default is yesterday, the business date. | 用名称表示的报表期间，默认为 yesterday，即数据日期当天。
  for_each: A column, each of whose values gets its own copy. | 按此列的每个取值各出一份。
  sections: Its tables. | 报表的各个表格。
  template: A workbook whose named cells are filled. | 要填写其命名单元格的工作簿模板。
  send: Where the copies go. | 报表发往何处。
  keep: How long a copy is listed and corrected. The default is 100d. | 每份报表在多久之内列出并更正，默认为 100d。
Section:
  name: The name by which a template knows the section. | 模板中引用此表格所用的名称。
  title: The words that head the table and name the sheet. | 表格标题，也是工作表名称。
  kpi: The KPI whose answer it shows. | 要显示的指标。
  sql: The query whose result it shows. {from:Date} and {to:Date} are the period's ends. | 要显示其结果的查询。{from:Date} 和 {to:Date} 是期间的首尾两天。
  quality: The feeds whose data quality it shows, or all. | 要显示其数据质量的数据源，或 all。
  chart: The kind of chart to draw. | 要绘制的图表类型。 | bar line pie
  show: Labels and units for its columns, by their names. | 按列名指定的标题和单位。
Job:
  description: What the job is for. | 作业的用途。
  schedule: When it runs, as a cron line such as "0 2 * * *". | 何时运行，用 cron 表达式，如 "0 2 * * *"。
  every: In place of a schedule, the time between runs. | 代替 schedule：两次运行的间隔。
  days: The business dates for which it runs. | 为哪些数据日期运行。 | mon tue wed thu fri sat sun working
  parallel: How many steps may run at once. | 最多同时运行几个步骤。
  steps: What it does. | 作业的各个步骤。
JobStep:
  name: The step's name. The default is its kind. | 步骤名称，默认为其类型。
  load: Loads these feeds and builds these models, or all. | 加载这些数据源并构建这些模型，或 all。
  wait_file: Waits for a local file that matches this pattern. | 等待与此模式匹配的本地文件。
  wait_until: Waits for this time of day, such as "05:00". | 等到某个时刻，如 "05:00"。
  wait_days: Loads what comes until these dated feeds, or all, have the job's day. | 持续加载，直到这些数据源（或 all）的当日数据到齐。
  check: Runs a query, and fails unless its one value is true. | 运行一条查询，其唯一的值不为真即失败。
  conform: Runs the check of this name. | 运行此名称的检查。
  kpi_test: Tests these KPIs, or all. | 测试这些指标，或 all。
  reconcile: Compares these feeds with their sources. | 把这些数据源与其来源核对。
  export: Writes a file. | 导出一个文件。
  report: Sends these reports, or all, once their data is complete. | 数据到齐后发送这些报表，或 all。
  archive: Applies the retention of these feeds, or all. | 对这些数据源（或 all）执行保留期限和归档。
  backup: Makes a backup. | 做一次备份。
  verify_backup: Proves the newest backup by restoring it into scratch stores. | 将最新的备份恢复到临时存储中，以验证其可用。
  job: Runs another job. | 运行另一个作业。
  send_rejects: Sends each organisation its open rejects. | 把未处理的异常数据发给各机构。
  ship: Ships to head office, and calls this day complete. | 向总部报送，并声明这一天的数据已完整。 | yesterday today
  pull: Fetches head office's standards. | 获取总部下发的标准。
  wait_branches: Waits until every branch has called a day complete. | 等待所有分支机构声明某一天的数据已完整。
  after: The steps that must have succeeded first. | 必须先成功的步骤。
  after_failure: Runs only if one of these steps has failed. | 仅当这些步骤之一失败时运行。
  after_end: The steps that must have ended first, in any way. | 必须先结束的步骤，不论成败。
  if: An SQL condition over other steps' results. False skips the step. | 关于其他步骤结果的 SQL 条件，为假则跳过。
  sequence: Steps with the same name here run one at a time. | 此处名称相同的步骤依次运行。
  until: The time of day at which it stops waiting, such as "06:00". | 最晚等到什么时刻，如 "06:00"。
  timeout: How long each try may take. | 每次尝试最长可用的时间。
  retries: How often it is tried again after a failure. | 失败后重试几次。
  backoff: The pause before the first retry. It then doubles. | 首次重试前的等待时间，之后逐次加倍。
Export:
  out: The file to write. The end of its name picks the format. | 要写入的文件，格式由扩展名决定。
  sql: The query whose result is written. | 要导出其结果的查询。
  separator: The separator of an unload. | 卸数文件的分隔符。
  rejects: The feed whose open rejects are written. | 要导出其未处理异常数据的数据源。
  kpi: The KPI whose answer is written. | 要导出的指标。
RejectSending:
  feed: The feed whose rejects are sent. | 要发送其异常数据的数据源。
  for_each: The column that says whose each reject is. | 标明异常数据属于哪个机构的列。
  send: Where the workbooks go. | 工作簿发往何处。
  rest: Where the rejects of no known organisation go. | 所属机构不明的异常数据发往何处。
  remind: The least time between two reminders. The default is 1d. | 两次催办的最短间隔，默认为 1d。
BranchWait:
  day: The day that must be complete. | 须完整的那一天。 | yesterday today
  until: The time of day at which it stops waiting. | 最晚等到什么时刻。
Check:
  description: What the check is for. | 检查的用途。
  connection: The source database to compare. | 要比对的源数据库。
  tables: The tables that it must have. | 必须具有的表。
  closed: Says that anything which the standard lacks is a difference too. | 标准之外的内容也算作差异。
  codes: The tables that must have just a dictionary's entries. | 内容必须与字典一致的代码表。
  mappings: The tables that must lead each old code to one new code. | 必须把每个旧代码映射到唯一新代码的表。
  periods: The periods of an audit. | 稽核的各个期间。
  rules: The faults that an audit looks for in DW. | 稽核时在数据仓库中查找的问题。
StandardTable:
  name: The table's name. | 表名。
  columns: Its columns. | 表的各列。
  primary_key: The columns of its primary key. | 主键的各列。
  foreign_keys: Its foreign keys. | 表的外键。
StandardColumn:
  name: The column's name. | 列名。
  type: Its type, in the source's own words. | 列的类型，按源库的写法。
  required: Says that it is NOT NULL. | 该列为 NOT NULL。
ForeignKey:
  columns: The columns that refer. | 引用方的列。
  table: The table that they refer to. | 被引用的表。
  references: The columns that they refer to. | 被引用的列。
CodeTable:
  table: The source's table of codes. | 源库中的代码表。
  dictionary: The dictionary that it must equal. | 它必须与之一致的字典。
  columns: The table's name for a column, where it differs. | 列名不同时，该列在表中的名称。
Mapping:
  table: The source's table that maps the codes. | 源库中的代码映射表。
  dictionary: The dictionary that maps them, in place of a table. | 代替映射表的字典。
  old: The column of old codes. | 旧代码所在的列。
  new: The column of new codes. | 新代码所在的列。
  to: The dictionary that has the new codes. | 含有新代码的字典。
  used: The columns in which old codes are used, as TABLE.COLUMN. | 使用旧代码的列，写作 表.列。
Period:
  name: The period's name. | 期间名称。
  from: Its first day. | 起始日期。
  to: Its last day. The last period may stay open. | 截止日期。最后一个期间可以不写。
  changes: Says that fixes are applied to its rows. | 对本期间的数据执行修正。
AuditRule:
  name: The rule's name. | 规则名称。
  description: What it looks for. | 所查问题的说明。
  feed: The feed to audit. | 要稽核的数据源。
  find: An SQL condition that is true of faulty rows. | 问题数据所满足的 SQL 条件。
  fix: For each column to correct, the SQL expression of its new value. | 要修正的各列及其新值的 SQL 表达式。
Component:
  version: The component's version, which a file can ask for. | 组件的版本，使用方可以指定。
  description: What the component is for. | 组件的用途。
  parameters: What a file that uses it fills in. | 使用方要填写的参数。
  needs: What the project must have for it. | 项目须为其具备的内容。
  kpi: The KPI that it defines. | 所定义的指标。
  feed: The feed that it defines. | 所定义的数据源。
  dictionary: The dictionary that it defines. | 所定义的字典。
  examples: Its tests. | 组件的测试样例。
Needs:
  dictionaries: The dictionaries that it looks up. | 它要查找的字典。
  rules: The rules that its feed must have. | 其数据源须具有的规则。
Parameter:
  type: The kind of value. | 取值的种类。 | column columns codes number text condition
  description: What the parameter means. | 参数的含义。
  of: The types that its column may have. | 其列可以具有的类型。 | string int decimal float bool date datetime
  default: Its value if it is left out. | 未填写时的取值。
  optional: Says that it may be left out. | 可以不填写。
