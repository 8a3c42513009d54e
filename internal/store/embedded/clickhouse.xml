<clickhouse>
    <listen_host>127.0.0.1</listen_host>
    <tcp_port>{{.Port}}</tcp_port>
    <users_config>users.xml</users_config>
    <mark_cache_size>134217728</mark_cache_size>
    <!-- ClickHouse's count of its memory creeps up with each batch, and left alone would reach the limit in time. -->
    <memory_worker_correct_memory_tracker>true</memory_worker_correct_memory_tracker>
    <shutdown_wait_unfinished>1</shutdown_wait_unfinished>
{{- with .Cluster}}
    <remote_servers><Shards>
    {{- range .Ports}}
        <shard><replica><host>127.0.0.1</host><port>{{.}}</port><user>decant</user><password>{{$.Password}}</password></replica></shard>
    {{- end}}
    </Shards></remote_servers>
{{- end}}
</clickhouse>
