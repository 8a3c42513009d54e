<clickhouse>
    <profiles>
        <default/>
        <!-- The engine logs in to itself without a password, and so fills the one place. -->
        <engine><max_sessions_for_user>1</max_sessions_for_user></engine>
    </profiles>
    <users>
        <default>
            <no_password/>
            <networks><ip>127.0.0.1</ip></networks>
            <profile>engine</profile>
            <grants><query>GRANT SYSTEM LISTEN ON *.*</query></grants>
        </default>
        <decant>
            <password>{{.Password}}</password>
            <networks><ip>127.0.0.1</ip></networks>
            <profile>default</profile>
        </decant>
        <reader>
            <password>{{.ReaderPassword}}</password>
            <networks><ip>127.0.0.1</ip></networks>
            <profile>default</profile>
            <grants><query>GRANT SELECT ON `{{.Database}}`.*</query></grants>
        </reader>
    </users>
</clickhouse>
