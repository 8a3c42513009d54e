<!-- prepare.sh fills in the project's name and the digests of the generated passwords. -->
<clickhouse>
    <profiles>
        <dashboards>
            <!-- 2 lets a driver send its settings, which the constraints bound. -->
            <readonly>2</readonly>
            <max_memory_usage>500000000</max_memory_usage>
            <max_memory_usage_for_user>700000000</max_memory_usage_for_user>
            <constraints>
                <max_memory_usage><readonly/></max_memory_usage>
                <max_memory_usage_for_user><readonly/></max_memory_usage_for_user>
                <!-- These hold SQL, which would be run on the tables behind a view. -->
                <additional_table_filters><readonly/></additional_table_filters>
                <parallel_replicas_custom_key><readonly/></parallel_replicas_custom_key>
            </constraints>
        </dashboards>
    </profiles>
    <users>
        <default remove="remove"/>
        <decant replace="replace">
            <password_sha256_hex>@DECANT@</password_sha256_hex>
            <networks><ip>::/0</ip></networks>
            <profile>default</profile>
        </decant>
        <reader replace="replace">
            <password_sha256_hex>@READER@</password_sha256_hex>
            <networks><ip>::/0</ip></networks>
            <profile>default</profile>
            <grants><query>GRANT SELECT ON `@DATABASE@`.*</query></grants>
        </reader>
        <dashboards replace="replace">
            <password_sha256_hex>@DASHBOARDS@</password_sha256_hex>
            <networks><ip>::/0</ip></networks>
            <profile>dashboards</profile>
            <grants><query>GRANT SELECT ON `@DATABASE@`.*</query></grants>
        </dashboards>
    </users>
</clickhouse>
