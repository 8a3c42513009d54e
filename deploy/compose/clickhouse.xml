<clickhouse>
    <!-- The container has 2 GiB. -->
    <max_server_memory_usage>1800000000</max_server_memory_usage>
    <!-- ClickHouse's count of its memory creeps up with each batch, and left alone would reach the limit in time. -->
    <memory_worker_correct_memory_tracker>true</memory_worker_correct_memory_tracker>
    <mark_cache_size>100000000</mark_cache_size>
    <index_mark_cache_size>30000000</index_mark_cache_size>
    <!-- Decant drops scratch tables and archived months of any size. -->
    <max_table_size_to_drop>0</max_table_size_to_drop>
    <max_partition_size_to_drop>0</max_partition_size_to_drop>

    <send_crash_reports><enabled>false</enabled></send_crash_reports>
    <mysql_port remove="remove"/>
    <postgresql_port remove="remove"/>

    <logger>
        <level>warning</level>
        <console>true</console>
        <log remove="remove"/>
        <errorlog remove="remove"/>
        <!-- A failed statement can quote values that are not yet masked. Its client gets the error. -->
        <levels>
            <logger><name>executeQuery</name><level>none</level></logger>
            <logger><name>TCPHandler</name><level>none</level></logger>
        </levels>
    </logger>

    <!-- The log tables would keep such statements too, and cost memory and disk. -->
    <query_log remove="remove"/>
    <query_thread_log remove="remove"/>
    <query_views_log remove="remove"/>
    <query_metric_log remove="remove"/>
    <text_log remove="remove"/>
    <error_log remove="remove"/>
    <trace_log remove="remove"/>
    <metric_log remove="remove"/>
    <asynchronous_metric_log remove="remove"/>
    <part_log remove="remove"/>
    <processors_profile_log remove="remove"/>
    <opentelemetry_span_log remove="remove"/>
</clickhouse>
