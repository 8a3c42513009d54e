-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA decant_postgres25_clickhouse6;


CREATE FUNCTION decant_postgres25_clickhouse6.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION 'the audit trail can only be added to';
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE decant_postgres25_clickhouse6.alert_notices (
    audience text NOT NULL,
    key text NOT NULL,
    group_values jsonb NOT NULL,
    firing boolean NOT NULL,
    period timestamp with time zone NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.approvals (
    id bigint NOT NULL,
    feed text NOT NULL,
    action text NOT NULL,
    scope jsonb,
    effect jsonb NOT NULL,
    requested_by text NOT NULL,
    requested_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    decided_by text DEFAULT ''::text NOT NULL,
    decided_at timestamp with time zone,
    note text DEFAULT ''::text NOT NULL,
    batches bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    arguments bytea,
    file bytea
);


ALTER TABLE decant_postgres25_clickhouse6.approvals ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres25_clickhouse6.approvals_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres25_clickhouse6.archive_files (
    key text NOT NULL,
    feed text NOT NULL,
    manifest json NOT NULL,
    pending boolean NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.audit (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    address text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    detail text NOT NULL,
    token_users text[] DEFAULT '{}'::text[] NOT NULL
);


ALTER TABLE decant_postgres25_clickhouse6.audit ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres25_clickhouse6.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres25_clickhouse6.backup_records (
    task text NOT NULL,
    backup text NOT NULL,
    taken_at timestamp with time zone NOT NULL,
    place text NOT NULL,
    at timestamp with time zone NOT NULL,
    failure text NOT NULL,
    damaged boolean NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.batch_files (
    batch bigint NOT NULL,
    number bigint NOT NULL,
    feed text NOT NULL,
    name text NOT NULL,
    sha256 text NOT NULL,
    size bigint NOT NULL,
    stamp text NOT NULL,
    status text NOT NULL,
    counts jsonb NOT NULL,
    details jsonb NOT NULL,
    lineage jsonb,
    withdrawn_by bigint,
    withdrawn_by_file bigint
);


CREATE TABLE decant_postgres25_clickhouse6.batches (
    id bigint NOT NULL,
    feed text NOT NULL,
    kind text NOT NULL,
    mode text NOT NULL,
    status text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    attempt bigint NOT NULL,
    actor text NOT NULL,
    feed_version text NOT NULL,
    dictionaries jsonb NOT NULL,
    fingerprint text NOT NULL,
    edits jsonb,
    floor_before bigint DEFAULT 0 NOT NULL,
    "position" text DEFAULT ''::text NOT NULL,
    position_before text DEFAULT ''::text NOT NULL,
    counts jsonb DEFAULT '{}'::jsonb NOT NULL,
    timings jsonb DEFAULT '[]'::jsonb NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    ended_at timestamp with time zone,
    thinned boolean DEFAULT false NOT NULL,
    archived integer[] DEFAULT '{}'::integer[] NOT NULL,
    folded bigint DEFAULT 0 NOT NULL,
    starts timestamp with time zone[],
    released_by text DEFAULT ''::text NOT NULL,
    held_because text DEFAULT ''::text NOT NULL,
    token_users text[] DEFAULT '{}'::text[] NOT NULL
);


ALTER TABLE decant_postgres25_clickhouse6.batches ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres25_clickhouse6.batches_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres25_clickhouse6.branch_inventories (
    branch text NOT NULL,
    made_at timestamp with time zone NOT NULL,
    inventory jsonb NOT NULL,
    figures jsonb NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.branch_troubles (
    branch text NOT NULL,
    feed text NOT NULL,
    detail text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.changed_days (
    feed text NOT NULL,
    attempt bigint NOT NULL,
    days date[] NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.check_results (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    name text NOT NULL,
    period text NOT NULL,
    rule text NOT NULL,
    status text NOT NULL,
    found bigint NOT NULL,
    unfixed bigint NOT NULL,
    batch bigint NOT NULL,
    detail text NOT NULL
);


ALTER TABLE decant_postgres25_clickhouse6.check_results ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres25_clickhouse6.check_results_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres25_clickhouse6.feed_methods (
    feed text NOT NULL,
    attempt bigint NOT NULL,
    digest text NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.feed_versions (
    feed text NOT NULL,
    version text NOT NULL,
    definition text NOT NULL,
    first_used timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.feeds (
    name text NOT NULL,
    shape jsonb,
    snapshot jsonb DEFAULT '{}'::jsonb NOT NULL,
    last_attempt bigint DEFAULT 0 NOT NULL,
    open_attempt bigint DEFAULT 0 NOT NULL,
    attaching boolean DEFAULT false NOT NULL,
    purged_through bigint DEFAULT 0 NOT NULL,
    folded_through bigint DEFAULT 0 NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.file_versions (
    id bigint NOT NULL,
    path text NOT NULL,
    text text,
    actor text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);


ALTER TABLE decant_postgres25_clickhouse6.file_versions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres25_clickhouse6.file_versions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE UNLOGGED TABLE decant_postgres25_clickhouse6.handovers (
    feed text NOT NULL,
    token text NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.incomplete_days (
    day text NOT NULL,
    missing text[] NOT NULL,
    marked_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.job_logs (
    id bigint NOT NULL,
    run bigint NOT NULL,
    task text NOT NULL,
    at timestamp with time zone NOT NULL,
    message text NOT NULL
);


ALTER TABLE decant_postgres25_clickhouse6.job_logs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres25_clickhouse6.job_logs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres25_clickhouse6.job_runs (
    id bigint NOT NULL,
    job text NOT NULL,
    slot timestamp with time zone,
    actor text NOT NULL,
    status text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    parent bigint DEFAULT 0 NOT NULL,
    kills integer DEFAULT 0 NOT NULL,
    cancelling boolean DEFAULT false NOT NULL,
    started_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    day text DEFAULT ''::text NOT NULL,
    first_day text DEFAULT ''::text NOT NULL,
    last_day text DEFAULT ''::text NOT NULL
);


ALTER TABLE decant_postgres25_clickhouse6.job_runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres25_clickhouse6.job_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres25_clickhouse6.job_schedules (
    job text NOT NULL,
    schedule text DEFAULT ''::text NOT NULL,
    due timestamp with time zone,
    paused boolean DEFAULT false NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.job_tasks (
    run bigint NOT NULL,
    name text NOT NULL,
    "position" integer NOT NULL,
    status text NOT NULL,
    tries integer NOT NULL,
    started_at timestamp with time zone,
    ended_at timestamp with time zone,
    result jsonb NOT NULL,
    detail text NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.kpi_tests (
    id bigint NOT NULL,
    kpi text NOT NULL,
    test text NOT NULL,
    batch bigint NOT NULL,
    checked bigint NOT NULL,
    failures text[] NOT NULL,
    seconds double precision NOT NULL,
    ran_at timestamp with time zone NOT NULL
);


ALTER TABLE decant_postgres25_clickhouse6.kpi_tests ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres25_clickhouse6.kpi_tests_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres25_clickhouse6.mask_key (
    only_row boolean DEFAULT true NOT NULL,
    key bytea NOT NULL,
    CONSTRAINT mask_key_only_row_check CHECK (only_row)
);


CREATE TABLE decant_postgres25_clickhouse6.meetings (
    batch bigint NOT NULL,
    file bigint NOT NULL,
    feed text NOT NULL,
    met_attempt bigint NOT NULL,
    met_file bigint NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.notices (
    channel text NOT NULL,
    key text NOT NULL,
    occasion text NOT NULL,
    subject text NOT NULL,
    state text NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.passed_over (
    feed text NOT NULL,
    name text NOT NULL,
    day date NOT NULL,
    captures text NOT NULL,
    revision text NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.receipts (
    feed text NOT NULL,
    key text NOT NULL,
    digest text NOT NULL,
    place text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.report_copies (
    report text NOT NULL,
    day text NOT NULL,
    organisation text NOT NULL,
    members text[],
    revision integer NOT NULL,
    made_at timestamp with time zone NOT NULL,
    incomplete boolean NOT NULL,
    figures json,
    sent_to text[] DEFAULT '{}'::text[] NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.report_runs (
    report text NOT NULL,
    day text NOT NULL,
    for_each text NOT NULL,
    last_day text NOT NULL,
    marks jsonb NOT NULL,
    masks text NOT NULL,
    owed boolean NOT NULL,
    failure text NOT NULL,
    made_at timestamp with time zone NOT NULL,
    tried_at timestamp with time zone NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.revisions (
    feed text NOT NULL,
    version bigint NOT NULL,
    batch bigint NOT NULL,
    event text NOT NULL,
    actor text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    key text NOT NULL,
    before json,
    after json
);


CREATE TABLE decant_postgres25_clickhouse6.schema_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.secret (
    only_row boolean DEFAULT true NOT NULL,
    key bytea NOT NULL,
    CONSTRAINT secret_only_row_check CHECK (only_row)
);


CREATE TABLE decant_postgres25_clickhouse6.sent_rejects (
    feed text NOT NULL,
    split_by text NOT NULL,
    organisation text NOT NULL,
    recipient text NOT NULL,
    through bigint NOT NULL,
    reminded_on text NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.sessions (
    hash text NOT NULL,
    owner text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.sightings (
    feed text NOT NULL,
    name text NOT NULL,
    stamp text NOT NULL,
    sha256 text NOT NULL,
    size bigint NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.skipped_files (
    feed text NOT NULL,
    name text NOT NULL,
    sha256 text NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.standard_versions (
    number integer NOT NULL,
    digest text NOT NULL,
    note text NOT NULL,
    actor text NOT NULL,
    published_at timestamp with time zone DEFAULT now() NOT NULL,
    changed text[] NOT NULL,
    files jsonb NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.tokens (
    id bigint NOT NULL,
    hash text NOT NULL,
    name text NOT NULL,
    rights jsonb NOT NULL,
    owner text NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone,
    makers text[] DEFAULT '{}'::text[] NOT NULL,
    ancestors bigint[] DEFAULT '{}'::bigint[] NOT NULL
);


ALTER TABLE decant_postgres25_clickhouse6.tokens ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres25_clickhouse6.tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres25_clickhouse6.troubles (
    what text NOT NULL,
    error text NOT NULL,
    since timestamp with time zone NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.users (
    name text NOT NULL,
    password text NOT NULL,
    rights jsonb NOT NULL,
    disabled boolean NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    source text DEFAULT ''::text NOT NULL,
    subject text DEFAULT ''::text NOT NULL,
    confirmed_until timestamp with time zone,
    refresh_token text DEFAULT ''::text NOT NULL
);


CREATE TABLE decant_postgres25_clickhouse6.windows (
    feed text NOT NULL,
    id text NOT NULL,
    hashes bytea NOT NULL,
    saved_at timestamp with time zone DEFAULT now() NOT NULL
);


INSERT INTO decant_postgres25_clickhouse6.archive_files VALUES ('postgres25_clickhouse6/payments/1920-01/20261231T130456Z-ikzfklsj.parquet', 'payments', '{"format":1,"key":"postgres25_clickhouse6/payments/1920-01/20261231T130456Z-ikzfklsj.parquet","feed":"payments","month":192001,"timezone":"Asia/Shanghai","schema":[{"name":"id","type":"int","required":true},{"name":"at","type":"datetime","required":true},{"name":"shop","type":"string"},{"name":"card","type":"string","mask":{"kind":"card"}},{"name":"buyer","type":"string","mask":{"kind":"hash"}},{"name":"amount","type":"decimal","scale":2,"precision":18},{"name":"district","type":"string"},{"name":"_attempt","type":"int","required":true},{"name":"_file","type":"int","required":true},{"name":"_row","type":"int","required":true}],"rows":2,"control_sums":{"amount":"30.30","id":"3"},"checksums":{"_attempt":"18153169488550379940","_file":"15957662161604774044","_row":"16911794514285776463","amount":"7916144737215312564","at":"7225880230547434214","buyer":"10915282753802137115","card":"16170267051417737174","district":"16483320089501390823","id":"16911794514285776463","shop":"16402564655509621340"},"size":3079,"sha256":"1cf37449734cb75c4e3e64388e92e16dda95459b7502b126c287cbb4638c336b","through":4,"archived_at":"2026-12-31T13:04:56.674630367Z"}', false);


INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-31 13:04:53.167471+00', 'operator', 'command line', 'jobs run', 'night', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-31 13:04:54.610969+00', 'operator', 'command line', 'dict set', 'shops', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (3, '2026-12-31 13:04:54.890953+00', 'operator', 'command line', 'run', 'payments', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (4, '2026-12-31 13:04:55.125525+00', 'operator', 'command line', 'run', 'balances', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (5, '2026-12-31 13:04:55.461327+00', 'operator', 'command line', 'run', 'visits', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (6, '2026-12-31 13:04:55.637911+00', 'operator', 'command line', 'run', 'payments', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (7, '2026-12-31 13:04:55.876871+00', 'operator', 'command line', 'undo', '8', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (8, '2026-12-31 13:04:56.000819+00', 'operator', 'command line', 'run', 'cards', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (9, '2026-12-31 13:04:56.495856+00', 'operator', 'command line', 'model build', 'grades', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (10, '2026-12-31 13:04:56.612658+00', 'operator', 'command line', 'report run', 'march', '--send=true', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (11, '2026-12-31 13:04:56.672784+00', 'operator', 'command line', 'archive run', '', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (12, '2026-12-31 13:04:56.996876+00', 'operator', 'command line', 'user add', 'keeper', '--role=[admin]', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (13, '2026-12-31 13:04:57.238593+00', 'operator', 'command line', 'token create', '', '--days=65000 --name=reports --role=[analyst] --scope=[district=西湖]', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (14, '2026-12-31 13:04:57.260444+00', 'operator', 'command line', 'backup', '', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.audit OVERRIDING SYSTEM VALUE VALUES (15, '2026-12-31 13:04:59.151559+00', 'operator', 'command line', 'rejects list', '', '', '{}');


INSERT INTO decant_postgres25_clickhouse6.backup_records VALUES ('take', '20261231T130457Z-lmogygwp', '2026-12-31 13:04:57.261618+00', '', '2026-12-31 13:04:57.261618+00', '', false);
INSERT INTO decant_postgres25_clickhouse6.backup_records VALUES ('passphrase', '20261231T130457Z-lmogygwp', '2026-12-31 13:04:57.261618+00', '', '2026-12-31 13:04:57.261618+00', '', false);


INSERT INTO decant_postgres25_clickhouse6.batch_files VALUES (1, 0, 'shops', 'shops.csv', 'cc7f02c34c6c6862e8f7f26c43b813322e63d0abfe2a7eb1bb41cd8cb8b19987', 32, '13173093/32/1798722292084932526/1798722292084932526', 'published', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{}', NULL, NULL, NULL);
INSERT INTO decant_postgres25_clickhouse6.batch_files VALUES (2, 0, 'balances', 'inbox/balances-1.csv', 'ff11b9a96f67154cabdd84f54dca944ddd9649e8d9dd3f1ff150ed73b49932e0', 81, '13173112/81/1798722292085083574/1798722292085083574', 'published', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"balance": "300"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres25_clickhouse6.batch_files VALUES (3, 0, 'payments', 'inbox/payments-1.csv', '4ebf6a98549384ccf4479cc1d1c3803e4b01837ed47fe70271fcc783bd370942', 266, '13173072/266/1798722292084862829/1798722292084862829', 'published', '{"read": 5, "loaded": 3, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 2, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"id": "15", "amount": "111.1"}, "problems": [{"line": 5, "rows": 1, "rule": "type", "class": "invalid", "column": "amount", "message": "not a number"}, {"line": 6, "rows": 1, "rule": "lookup shops", "class": "unmatched", "column": "shop", "message": "dictionary shops has no entry for this shop"}], "unloaded": {"id": "9", "amount": "50.5"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres25_clickhouse6.batch_files VALUES (4, 0, 'shops', 'edits', '', 0, '', 'published', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{}', NULL, NULL, NULL);
INSERT INTO decant_postgres25_clickhouse6.batch_files VALUES (5, 0, 'payments', 'inbox/payments-2.csv', 'd56c2639dc72a6509ab835fbe5b1ca865dd6ffe84b8efca17d946f151b4ed52a', 76, '13173293/76/1798722294867442364/1798722294867442364', 'published', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"id": "6", "amount": "60.6"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres25_clickhouse6.batch_files VALUES (6, 0, 'balances', 'inbox/balances-2.csv', 'bbc93e619aa330a25341bae0777f3d212a459726f350eefbcbfbccbea36c0171', 113, '13174340/113/1798722294870809341/1798722294870809341', 'published', '{"read": 3, "loaded": 2, "deleted": 0, "updated": 1, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 1}', '{"totals": {"balance": "650"}, "unloaded": {"balance": "200"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres25_clickhouse6.batch_files VALUES (7, 0, 'visits', 'inbox/visits-1.csv', 'e35c702f912d4e100b9bc616db813ecfa3f94afc7b5df5798eb7aa603b5e651d', 68, '13174384/68/1798722294870826227/1798722294870826227', 'held', '{"read": 2, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 1, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"guests": "7"}, "problems": [{"line": 3, "rows": 1, "rule": "type", "class": "invalid", "column": "guests", "message": "not a number"}], "unloaded": {"guests": "0"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres25_clickhouse6.batch_files VALUES (8, 0, 'payments', 'inbox/payments-3.csv', 'ccf4548717130bd96d128b94f6f8ff624bef01022192183c00465c784a4c41f7', 76, '13174389/76/1798722295615442337/1798722295615442337', 'undone', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"id": "7", "amount": "7000"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres25_clickhouse6.batch_files VALUES (9, 0, 'cards', 'inbox/cards-20240301.csv', '4fd346cd8db3b4f56c605a4c120448a50a25e428615490397206d8cd2a6ef944', 25, '13173066/25/1798722292084817229/1798722292084817229', 'published', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"id": "3"}, "delivery": {"date": "2024-03-01"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres25_clickhouse6.batch_files VALUES (10, 0, 'cards', 'inbox/cards-20240303.csv', '7942abecd8bd863ce847eab805ed49caeb67caf44e193c3026e7373d693e7c04', 24, '13173101/24/1798722292084998779/1798722292084998779', 'published', '{"read": 2, "loaded": 1, "deleted": 0, "updated": 1, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 1}', '{"copies": 1, "totals": {"id": "3"}, "delivery": {"date": "2024-03-03"}, "unloaded": {"id": "2"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres25_clickhouse6.batch_files VALUES (11, 0, 'grades', 'models/grades.sql, all days', '', 0, '', 'published', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"versions": "3"}}', NULL, NULL, NULL);


INSERT INTO decant_postgres25_clickhouse6.batches OVERRIDING SYSTEM VALUE VALUES (1, 'shops', 'load', 'sync', 'published', '', 1, 'operator', '4037ac771600', '{}', '4b0809b44ef686202f3df437bb95dbaf', NULL, 0, '', '', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.023}, {"step": "judge", "seconds": 0.023}, {"step": "stage", "seconds": 0.034}, {"step": "gate", "seconds": 0.015}, {"step": "attach", "seconds": 0.02}, {"step": "verify", "seconds": 0.014}]', '2026-12-31 13:04:53.248683+00', '2026-12-31 13:04:53.386026+00', false, '{}', 0, NULL, '', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.batches OVERRIDING SYSTEM VALUE VALUES (2, 'balances', 'load', 'merge', 'published', '', 1, 'operator', 'fe3b78a898fe', '{}', '', NULL, 0, '', '', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.017}, {"step": "judge", "seconds": 0.004}, {"step": "stage", "seconds": 0.018}, {"step": "gate", "seconds": 0.137}, {"step": "attach", "seconds": 0.016}, {"step": "verify", "seconds": 0.008}]', '2026-12-31 13:04:53.304497+00', '2026-12-31 13:04:53.515686+00', false, '{}', 0, NULL, '', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.batches OVERRIDING SYSTEM VALUE VALUES (4, 'shops', 'load', 'merge', 'published', '', 2, 'operator', '4037ac771600', '{}', 'e7c3014d14946f75dfdf42143498448d', '[{"hash": "218938065693270231130492818312345268612", "actor": "operator", "cells": {"shop": "c", "district": "上城"}}]', 0, '', '', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.025}, {"step": "judge", "seconds": 0.043}, {"step": "stage", "seconds": 0.071}, {"step": "gate", "seconds": 0.017}, {"step": "attach", "seconds": 0.012}, {"step": "verify", "seconds": 0.011}]', '2026-12-31 13:04:54.649871+00', '2026-12-31 13:04:54.832379+00', false, '{}', 0, NULL, '', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.batches OVERRIDING SYSTEM VALUE VALUES (5, 'payments', 'load', 'append', 'published', '', 2, 'operator', 'd3465d93ec6b', '{"shops": 2}', '', NULL, 0, '', '', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.019}, {"step": "judge", "seconds": 0.021}, {"step": "stage", "seconds": 0.032}, {"step": "gate", "seconds": 0.08}, {"step": "keep", "seconds": 0.001}, {"step": "attach", "seconds": 0.009}, {"step": "verify", "seconds": 0.007}]', '2026-12-31 13:04:54.907339+00', '2026-12-31 13:04:55.080965+00', false, '{}', 0, NULL, '', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.batches OVERRIDING SYSTEM VALUE VALUES (6, 'balances', 'load', 'merge', 'published', '', 2, 'operator', 'fe3b78a898fe', '{}', '', NULL, 0, '', '', '{"read": 3, "loaded": 2, "deleted": 0, "updated": 1, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 1}', '[{"step": "read", "seconds": 0.012}, {"step": "judge", "seconds": 0.031}, {"step": "stage", "seconds": 0.052}, {"step": "gate", "seconds": 0.138}, {"step": "trace", "seconds": 0.007}, {"step": "attach", "seconds": 0.013}, {"step": "verify", "seconds": 0.014}]', '2026-12-31 13:04:55.15109+00', '2026-12-31 13:04:55.42344+00', false, '{}', 0, NULL, '', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.batches OVERRIDING SYSTEM VALUE VALUES (7, 'visits', 'load', 'append', 'held', '1 of 2 rows were rejected, and max_rejects is 10% (line 3, guests: not a number)', 1, 'operator', '36615f6a2582', '{}', '', NULL, 0, '', '', '{"read": 2, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 1, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.011}, {"step": "judge", "seconds": 0.017}, {"step": "stage", "seconds": 0.039}, {"step": "gate", "seconds": 0.017}]', '2026-12-31 13:04:55.512491+00', '2026-12-31 13:04:55.601005+00', false, '{}', 0, NULL, '', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.batches OVERRIDING SYSTEM VALUE VALUES (8, 'payments', 'load', 'append', 'undone', 'undone by operator', 3, 'operator', 'd3465d93ec6b', '{"shops": 2}', '', NULL, 0, '', '', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.015}, {"step": "judge", "seconds": 0.03}, {"step": "stage", "seconds": 0.02}, {"step": "gate", "seconds": 0.089}, {"step": "keep", "seconds": 0.001}, {"step": "attach", "seconds": 0.01}, {"step": "verify", "seconds": 0.008}]', '2026-12-31 13:04:55.660496+00', '2026-12-31 13:04:55.842311+00', false, '{}', 0, NULL, '', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.batches OVERRIDING SYSTEM VALUE VALUES (9, 'cards', 'load', 'scd2', 'published', '', 1, 'operator', '8dc2bcbfc4f5', '{}', '', NULL, 0, '', '', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.01}, {"step": "judge", "seconds": 0.062}, {"step": "stage", "seconds": 0.025}, {"step": "gate", "seconds": 0.007}, {"step": "attach", "seconds": 0.018}, {"step": "verify", "seconds": 0.007}]', '2026-12-31 13:04:56.032069+00', '2026-12-31 13:04:56.166392+00', false, '{}', 0, NULL, '', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.batches OVERRIDING SYSTEM VALUE VALUES (10, 'cards', 'load', 'scd2', 'published', '', 2, 'operator', '8dc2bcbfc4f5', '{}', '', NULL, 0, '', '', '{"read": 2, "loaded": 1, "deleted": 0, "updated": 1, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 1}', '[{"step": "read", "seconds": 0.013}, {"step": "judge", "seconds": 0.108}, {"step": "stage", "seconds": 0.06}, {"step": "gate", "seconds": 0.015}, {"step": "trace", "seconds": 0.013}, {"step": "attach", "seconds": 0.031}, {"step": "verify", "seconds": 0.01}]', '2026-12-31 13:04:56.178306+00', '2026-12-31 13:04:56.437136+00', false, '{}', 0, NULL, '', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.batches OVERRIDING SYSTEM VALUE VALUES (11, 'grades', 'load', 'replace', 'published', '', 1, 'operator', 'd16e0ae9f2e7', '{"cards": 2}', 'eb1ed2d7b4bc651dbeb6a44a', NULL, 0, '', '', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "stage", "seconds": 0.023}, {"step": "gate", "seconds": 0.004}, {"step": "attach", "seconds": 0.005}, {"step": "verify", "seconds": 0.006}]', '2026-12-31 13:04:56.535462+00', '2026-12-31 13:04:56.582151+00', false, '{}', 0, NULL, '', '', '{}');
INSERT INTO decant_postgres25_clickhouse6.batches OVERRIDING SYSTEM VALUE VALUES (3, 'payments', 'load', 'append', 'published', '', 1, 'operator', 'd3465d93ec6b', '{"shops": 1}', '', NULL, 0, '', '', '{"read": 5, "loaded": 3, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 2, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.014}, {"step": "judge", "seconds": 0.023}, {"step": "stage", "seconds": 0.102}, {"step": "gate", "seconds": 0.218}, {"step": "keep", "seconds": 0.002}, {"step": "attach", "seconds": 0.014}, {"step": "verify", "seconds": 0.012}]', '2026-12-31 13:04:53.529613+00', '2026-12-31 13:04:53.918025+00', true, '{192001}', 0, NULL, '', '', '{}');


INSERT INTO decant_postgres25_clickhouse6.changed_days VALUES ('shops', 1, '{2026-12-31}');
INSERT INTO decant_postgres25_clickhouse6.changed_days VALUES ('balances', 1, '{2024-03-01}');
INSERT INTO decant_postgres25_clickhouse6.changed_days VALUES ('payments', 1, '{1920-01-15,1920-01-31,2024-03-01}');
INSERT INTO decant_postgres25_clickhouse6.changed_days VALUES ('shops', 2, '{2026-12-31}');
INSERT INTO decant_postgres25_clickhouse6.changed_days VALUES ('payments', 2, '{2024-04-01}');
INSERT INTO decant_postgres25_clickhouse6.changed_days VALUES ('balances', 2, '{2024-03-01,2024-04-01}');
INSERT INTO decant_postgres25_clickhouse6.changed_days VALUES ('payments', 3, '{2024-04-02}');
INSERT INTO decant_postgres25_clickhouse6.changed_days VALUES ('payments', 4, '{2024-04-02}');
INSERT INTO decant_postgres25_clickhouse6.changed_days VALUES ('cards', 1, '{2024-03-01}');
INSERT INTO decant_postgres25_clickhouse6.changed_days VALUES ('cards', 2, '{2024-03-01,2024-03-03}');
INSERT INTO decant_postgres25_clickhouse6.changed_days VALUES ('grades', 1, '{2024-03-01,2024-03-03}');


INSERT INTO decant_postgres25_clickhouse6.feed_methods VALUES ('shops', 1, 'c02e6fca576d.04cff044b3e1');
INSERT INTO decant_postgres25_clickhouse6.feed_methods VALUES ('balances', 1, '10bb1180a299.04cff044b3e1');
INSERT INTO decant_postgres25_clickhouse6.feed_methods VALUES ('payments', 1, 'bdfb6a7d6e04.e3d441c8b1fb');
INSERT INTO decant_postgres25_clickhouse6.feed_methods VALUES ('visits', 1, '31fdd5ab0466.04cff044b3e1');
INSERT INTO decant_postgres25_clickhouse6.feed_methods VALUES ('cards', 1, '2d4a7ff80cc2.04cff044b3e1');
INSERT INTO decant_postgres25_clickhouse6.feed_methods VALUES ('grades', 1, '5acd28a00847.d262dbfb01ca');


INSERT INTO decant_postgres25_clickhouse6.feed_versions VALUES ('shops', '4037ac771600', '{"Source":{"Files":["shops.csv"],"Pick":"all","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"shop","type":"string","required":true,"From":["shop"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"district","type":"string","From":["district"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":["shop"],"Time":"","Load":"sync","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":null,"Derive":null,"Index":null,"ValidFrom":"","ValidTo":"","Parent":"","MaxRejects":{"Amount":"10","Percent":true},"MaxDeletes":{"Amount":"50","Percent":true},"KeepInput":false,"AllowLoss":null,"Name":"shops","Dictionary":true,"Fields":[{"name":"shop","type":"string","required":true},{"name":"district","type":"string"}]}', '2026-12-31 13:04:53.248683+00');
INSERT INTO decant_postgres25_clickhouse6.feed_versions VALUES ('balances', 'fe3b78a898fe', '{"Source":{"Files":["inbox/balances-*.csv"],"Pick":"all","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"card","type":"string","required":true,"mask":{"kind":"card"},"From":["card"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"day","type":"date","required":true,"From":["day"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"balance","type":"decimal","scale":2,"precision":18,"From":["balance"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":["card"],"Time":"day","Load":"merge","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":null,"Derive":null,"Index":null,"ValidFrom":"","ValidTo":"","Parent":"","MaxRejects":{"Amount":"10","Percent":true},"MaxDeletes":{"Amount":"50","Percent":true},"KeepInput":false,"AllowLoss":null,"Name":"balances","Dictionary":false,"Fields":[{"name":"card","type":"string","required":true,"mask":{"kind":"card"}},{"name":"day","type":"date","required":true},{"name":"balance","type":"decimal","scale":2,"precision":18}]}', '2026-12-31 13:04:53.304497+00');
INSERT INTO decant_postgres25_clickhouse6.feed_versions VALUES ('payments', 'd3465d93ec6b', '{"Source":{"Files":["inbox/payments-*.csv"],"Pick":"all","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"id","type":"int","required":true,"From":["id"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"at","type":"datetime","required":true,"From":["at"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"shop","type":"string","From":["shop"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"card","type":"string","mask":{"kind":"card"},"From":["card"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"buyer","type":"string","mask":{"kind":"hash"},"From":["buyer"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"amount","type":"decimal","scale":2,"precision":18,"From":["amount"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":["id"],"Time":"at","Load":"append","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":[{"Name":"shops","Match":[{"Ours":"shop","Theirs":"shop"}],"Take":[{"Ours":"district","Theirs":"district"}],"Missing":"reject"}],"Derive":null,"Index":null,"ValidFrom":"","ValidTo":"","Parent":"","MaxRejects":{"Amount":"50","Percent":true},"MaxDeletes":{"Amount":"50","Percent":true},"KeepInput":true,"AllowLoss":null,"Name":"payments","Dictionary":false,"Fields":[{"name":"id","type":"int","required":true},{"name":"at","type":"datetime","required":true},{"name":"shop","type":"string"},{"name":"card","type":"string","mask":{"kind":"card"}},{"name":"buyer","type":"string","mask":{"kind":"hash"}},{"name":"amount","type":"decimal","scale":2,"precision":18},{"name":"district","type":"string"}]}', '2026-12-31 13:04:53.529613+00');
INSERT INTO decant_postgres25_clickhouse6.feed_versions VALUES ('visits', '36615f6a2582', '{"Source":{"Files":["inbox/visits-*.csv"],"Pick":"all","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"day","type":"date","required":true,"From":["day"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"guests","type":"int","From":["guests"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"rain","type":"float","From":["rain"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"open","type":"bool","From":["open"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":null,"Time":"day","Load":"append","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":null,"Derive":null,"Index":null,"ValidFrom":"","ValidTo":"","Parent":"","MaxRejects":{"Amount":"10","Percent":true},"MaxDeletes":{"Amount":"50","Percent":true},"KeepInput":false,"AllowLoss":null,"Name":"visits","Dictionary":false,"Fields":[{"name":"day","type":"date","required":true},{"name":"guests","type":"int"},{"name":"rain","type":"float"},{"name":"open","type":"bool"}]}', '2026-12-31 13:04:55.512491+00');
INSERT INTO decant_postgres25_clickhouse6.feed_versions VALUES ('cards', '8dc2bcbfc4f5', '{"Source":{"Files":["inbox/cards-{yyyymmdd}.csv"],"Pick":"all","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"id","type":"int","required":true,"From":["id"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"grade","type":"string","From":["grade"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":["id"],"Time":"valid_from","Load":"scd2","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":null,"Derive":null,"Index":null,"ValidFrom":"valid_from","ValidTo":"valid_to","Parent":"","MaxRejects":{"Amount":"10","Percent":true},"MaxDeletes":{"Amount":"50","Percent":true},"KeepInput":false,"AllowLoss":null,"Name":"cards","Dictionary":false,"Fields":[{"name":"id","type":"int","required":true},{"name":"grade","type":"string"},{"name":"valid_from","type":"date","required":true},{"name":"valid_to","type":"date","required":true}]}', '2026-12-31 13:04:56.032069+00');
INSERT INTO decant_postgres25_clickhouse6.feed_versions VALUES ('grades', 'd16e0ae9f2e7', '{"Source":{"Files":null,"Pick":"","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"day","type":"date","required":true,"From":["day"],"Optional":true,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"versions","type":"int","required":true,"From":["versions"],"Optional":true,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":["day"],"Time":"day","Load":"append","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":null,"Derive":null,"Index":null,"ValidFrom":"","ValidTo":"","Parent":"","MaxRejects":{"Amount":"0","Percent":true},"MaxDeletes":{"Amount":"100","Percent":true},"KeepInput":false,"AllowLoss":null,"Name":"grades","Dictionary":false,"Model":{"Query":{"text":"SELECT valid_from AS day, count() AS versions FROM cards GROUP BY day"}},"Fields":[{"name":"day","type":"date","required":true},{"name":"versions","type":"int","required":true}]}', '2026-12-31 13:04:56.535462+00');


INSERT INTO decant_postgres25_clickhouse6.feeds VALUES ('balances', '{"key": ["card"], "time": "day", "fields": [{"mask": {"kind": "card"}, "name": "card", "type": "string", "required": true}, {"name": "day", "type": "date", "required": true}, {"name": "balance", "type": "decimal", "scale": 2, "precision": 18}], "timezone": "Asia/Shanghai"}', '{"mark": 2, "rollups": {"db1c9e024b49": {"table": "balances@rollup_bi7taepbqr", "months": {"202403": [{"rows": 1, "attempt": 2}], "202404": [{"rows": 2, "attempt": 2}]}}}, "tombstones": true, "clean_since": 1}', 2, 0, false, 1, 0);
INSERT INTO decant_postgres25_clickhouse6.feeds VALUES ('cards', '{"key": ["id"], "time": "valid_from", "fields": [{"name": "id", "type": "int", "required": true}, {"name": "grade", "type": "string"}, {"name": "valid_from", "type": "date", "required": true}, {"name": "valid_to", "type": "date", "required": true}], "history": true, "timezone": "Asia/Shanghai"}', '{"mark": 2, "tombstones": true, "clean_since": 1}', 2, 0, false, 8, 0);
INSERT INTO decant_postgres25_clickhouse6.feeds VALUES ('shops', '{"key": ["shop"], "fields": [{"name": "shop", "type": "string", "required": true}, {"name": "district", "type": "string"}], "timezone": "Asia/Shanghai"}', '{"mark": 2, "clean_since": 1}', 2, 0, false, 0, 0);
INSERT INTO decant_postgres25_clickhouse6.feeds VALUES ('visits', '{"time": "day", "fields": [{"name": "day", "type": "date", "required": true}, {"name": "guests", "type": "int"}, {"name": "rain", "type": "float"}, {"name": "open", "type": "bool"}], "timezone": "Asia/Shanghai"}', '{"mark": 0}', 1, 0, false, 6, 0);
INSERT INTO decant_postgres25_clickhouse6.feeds VALUES ('grades', '{"key": ["day"], "time": "day", "model": true, "fields": [{"name": "day", "type": "date", "required": true}, {"name": "versions", "type": "int", "required": true}], "timezone": "Asia/Shanghai"}', '{"mark": 1, "built": {"query": "27d9fbcc521be745d5c6399b", "fields": [{"name": "day", "type": "date", "required": true}, {"name": "versions", "type": "int", "required": true}], "filled": [{"last": 19783, "first": 19783}, {"last": 19785, "first": 19785}], "inputs": {"cards": {"mark": 2}}, "columns": "853e00ac6d9dcb6c7bdd5ffe", "definition": "8100c06b7ca5791cfca0d677"}, "floor": 1, "clean_since": 1}', 1, 0, false, 10, 0);
INSERT INTO decant_postgres25_clickhouse6.feeds VALUES ('payments', '{"key": ["id"], "time": "at", "fields": [{"name": "id", "type": "int", "required": true}, {"name": "at", "type": "datetime", "required": true}, {"name": "shop", "type": "string"}, {"mask": {"kind": "card"}, "name": "card", "type": "string"}, {"mask": {"kind": "hash"}, "name": "buyer", "type": "string"}, {"name": "amount", "type": "decimal", "scale": 2, "precision": 18}, {"name": "district", "type": "string"}], "timezone": "Asia/Shanghai"}', '{"mark": 4, "stale": {"marks": {"shops": 2}, "through": 4, "definition": "1e3a959946c7"}, "undone": [3], "rollups": {"cdb736083ee4": {"table": "payments@rollup_xicwbkfhkd", "months": {"192001": [{"rows": 2, "attempt": 1}], "202403": [{"rows": 1, "attempt": 1}], "202404": [{"rows": 1, "attempt": 4}]}}}, "archived": {"192001": {"rows": 2, "files": ["postgres25_clickhouse6/payments/1920-01/20261231T130456Z-ikzfklsj.parquet"], "through": 4}}, "ceilings": {"id": "0137"}, "removals": 1, "clean_since": 2}', 4, 0, false, 2, 0);


INSERT INTO decant_postgres25_clickhouse6.handovers VALUES ('shops', 'R32LIF5GALQ4DNDHLCLXDPI4M7');
INSERT INTO decant_postgres25_clickhouse6.handovers VALUES ('cards', 'OQPUCEXQIG6O5VCGLBKAM23SK2');
INSERT INTO decant_postgres25_clickhouse6.handovers VALUES ('grades', 'BV25N6MIH3HYNPU2K5OE7QIEMD');
INSERT INTO decant_postgres25_clickhouse6.handovers VALUES ('balances', 'OS5YGLFRE2IWL3Y4HR43YCEXL4');
INSERT INTO decant_postgres25_clickhouse6.handovers VALUES ('payments', 'GKK6AC37RWSZ7J7QJVND3W6DW3');
INSERT INTO decant_postgres25_clickhouse6.handovers VALUES ('visits', 'J66VDMSFCJMHVBNTJJP6W6ML2U');


INSERT INTO decant_postgres25_clickhouse6.job_logs OVERRIDING SYSTEM VALUE VALUES (1, 1, '', '2026-12-31 13:04:53.173694+00', 'started');
INSERT INTO decant_postgres25_clickhouse6.job_logs OVERRIDING SYSTEM VALUE VALUES (2, 1, 'load:balances', '2026-12-31 13:04:53.175217+00', 'started');
INSERT INTO decant_postgres25_clickhouse6.job_logs OVERRIDING SYSTEM VALUE VALUES (3, 1, 'load:shops', '2026-12-31 13:04:53.174816+00', 'started');
INSERT INTO decant_postgres25_clickhouse6.job_logs OVERRIDING SYSTEM VALUE VALUES (4, 1, 'load:shops', '2026-12-31 13:04:53.423069+00', 'succeeded: 2 read, 2 loaded, 0 rejected');
INSERT INTO decant_postgres25_clickhouse6.job_logs OVERRIDING SYSTEM VALUE VALUES (5, 1, 'load:payments', '2026-12-31 13:04:53.431341+00', 'started');
INSERT INTO decant_postgres25_clickhouse6.job_logs OVERRIDING SYSTEM VALUE VALUES (6, 1, 'load:balances', '2026-12-31 13:04:53.544983+00', 'succeeded: 2 read, 2 loaded, 0 rejected');
INSERT INTO decant_postgres25_clickhouse6.job_logs OVERRIDING SYSTEM VALUE VALUES (7, 1, 'load:payments', '2026-12-31 13:04:53.940334+00', 'succeeded: 5 read, 3 loaded, 2 rejected');
INSERT INTO decant_postgres25_clickhouse6.job_logs OVERRIDING SYSTEM VALUE VALUES (8, 1, 'kpi_test', '2026-12-31 13:04:53.941306+00', 'started');
INSERT INTO decant_postgres25_clickhouse6.job_logs OVERRIDING SYSTEM VALUE VALUES (9, 1, 'kpi_test', '2026-12-31 13:04:54.58193+00', 'succeeded: 8 tests passed');
INSERT INTO decant_postgres25_clickhouse6.job_logs OVERRIDING SYSTEM VALUE VALUES (10, 1, '', '2026-12-31 13:04:54.582637+00', 'succeeded');


INSERT INTO decant_postgres25_clickhouse6.job_runs OVERRIDING SYSTEM VALUE VALUES (1, 'night', NULL, 'operator', 'succeeded', '', 0, 0, false, '2026-12-31 13:04:53.171448+00', '2026-12-31 13:04:54.582635+00', '', '', '');


INSERT INTO decant_postgres25_clickhouse6.job_schedules VALUES ('night', '', NULL, false);


INSERT INTO decant_postgres25_clickhouse6.job_tasks VALUES (1, 'load:shops', 0, 'succeeded', 1, '2026-12-31 13:04:53.174324+00', '2026-12-31 13:04:53.423066+00', '{"counts": {"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}, "batches": [1], "seconds": 0.24824841}', '2 read, 2 loaded, 0 rejected');
INSERT INTO decant_postgres25_clickhouse6.job_tasks VALUES (1, 'load:balances', 1, 'succeeded', 1, '2026-12-31 13:04:53.174794+00', '2026-12-31 13:04:53.54498+00', '{"counts": {"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}, "batches": [2], "seconds": 0.36975763}', '2 read, 2 loaded, 0 rejected');
INSERT INTO decant_postgres25_clickhouse6.job_tasks VALUES (1, 'load:payments', 2, 'succeeded', 1, '2026-12-31 13:04:53.430802+00', '2026-12-31 13:04:53.940332+00', '{"counts": {"read": 5, "loaded": 3, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 2, "repaired": 0, "duplicate": 0, "unchanged": 0}, "batches": [3], "seconds": 0.508990835}', '5 read, 3 loaded, 2 rejected');
INSERT INTO decant_postgres25_clickhouse6.job_tasks VALUES (1, 'kpi_test', 3, 'succeeded', 1, '2026-12-31 13:04:53.941064+00', '2026-12-31 13:04:54.581927+00', '{"counts": {"read": 0, "loaded": 0, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}, "seconds": 0.640607036}', '8 tests passed');


INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (1, 'deposits', 'totals', 2, 2, '{}', 0.018, '2026-12-31 13:04:53.381488+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (2, 'deposits', 'rollup', 2, 2, '{}', 0.036, '2026-12-31 13:04:53.41287+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (3, 'deposits', 'parts', 2, 2, '{}', 0.016, '2026-12-31 13:04:53.44862+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (4, 'deposits', 'reference', 2, 1, '{}', 0.025, '2026-12-31 13:04:53.464881+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (5, 'takings', 'totals', 3, 3, '{}', 0.018, '2026-12-31 13:04:53.747622+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (6, 'takings', 'rollup', 3, 12, '{}', 0.055, '2026-12-31 13:04:53.793941+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (7, 'takings', 'parts', 3, 8, '{}', 0.024, '2026-12-31 13:04:53.849439+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (8, 'takings', 'reference', 3, 4, '{}', 0.017, '2026-12-31 13:04:53.872985+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (9, 'deposits', 'totals', 0, 3, '{}', 0.011, '2026-12-31 13:04:53.941864+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (10, 'deposits', 'rollup', 0, 7, '{}', 0.092, '2026-12-31 13:04:53.998506+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (11, 'deposits', 'parts', 0, 6, '{}', 0.043, '2026-12-31 13:04:54.090431+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (12, 'deposits', 'reference', 0, 5, '{}', 0.021, '2026-12-31 13:04:54.133726+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (13, 'takings', 'totals', 0, 4, '{}', 0.012, '2026-12-31 13:04:54.15524+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (14, 'takings', 'rollup', 0, 60, '{}', 0.21, '2026-12-31 13:04:54.242532+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (15, 'takings', 'parts', 0, 67, '{}', 0.103, '2026-12-31 13:04:54.452871+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (16, 'takings', 'reference', 0, 56, '{}', 0.025, '2026-12-31 13:04:54.555822+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (17, 'takings', 'totals', 5, 3, '{}', 0.006, '2026-12-31 13:04:55.001209+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (18, 'takings', 'rollup', 5, 4, '{}', 0.017, '2026-12-31 13:04:55.017523+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (19, 'takings', 'parts', 5, 4, '{}', 0.012, '2026-12-31 13:04:55.034613+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (20, 'takings', 'reference', 5, 4, '{}', 0.016, '2026-12-31 13:04:55.04671+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (21, 'deposits', 'totals', 6, 2, '{}', 0.006, '2026-12-31 13:04:55.313088+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (22, 'deposits', 'rollup', 6, 4, '{}', 0.027, '2026-12-31 13:04:55.332338+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (23, 'deposits', 'parts', 6, 4, '{}', 0.01, '2026-12-31 13:04:55.359386+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (24, 'deposits', 'reference', 6, 1, '{}', 0.017, '2026-12-31 13:04:55.36973+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (25, 'takings', 'totals', 8, 3, '{}', 0.008, '2026-12-31 13:04:55.755327+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (26, 'takings', 'rollup', 8, 4, '{}', 0.019, '2026-12-31 13:04:55.772366+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (27, 'takings', 'parts', 8, 4, '{}', 0.012, '2026-12-31 13:04:55.791506+00');
INSERT INTO decant_postgres25_clickhouse6.kpi_tests OVERRIDING SYSTEM VALUE VALUES (28, 'takings', 'reference', 8, 4, '{}', 0.018, '2026-12-31 13:04:55.803928+00');


INSERT INTO decant_postgres25_clickhouse6.mask_key VALUES (true, '\x07cdeac75d6b5c087f180f3092f36ed7');


INSERT INTO decant_postgres25_clickhouse6.meetings VALUES (6, 0, 'balances', 1, 0);


INSERT INTO decant_postgres25_clickhouse6.report_copies VALUES ('march', '2026-12-30', '', NULL, 1, '2026-12-31 13:04:56.613292+00', false, '[{"name":"Takings","columns":["district","total","payments","largest","mean"],"rows":[["上城","60.60","1","60.60","60.6"],["西湖","30.30","1","30.30","30.3"]]}]', '{sent}');


INSERT INTO decant_postgres25_clickhouse6.report_runs VALUES ('march', '2026-12-30', '', '2025-12-31', '{"payments": {"mark": 4}}', '3789ed69d350c0fa', false, '', '2026-12-31 13:04:56.613292+00', '2026-12-31 13:04:56.613292+00');


INSERT INTO decant_postgres25_clickhouse6.revisions VALUES ('shops', 1, 1, 'published', 'operator', '2026-12-31 13:04:53.386026+00', 'a', NULL, '{"district":"西湖","shop":"a"}');
INSERT INTO decant_postgres25_clickhouse6.revisions VALUES ('shops', 1, 1, 'published', 'operator', '2026-12-31 13:04:53.386026+00', 'b', NULL, '{"district":"滨江","shop":"b"}');
INSERT INTO decant_postgres25_clickhouse6.revisions VALUES ('shops', 2, 4, 'published', 'operator', '2026-12-31 13:04:54.832379+00', 'c', NULL, '{"district":"上城","shop":"c"}');


INSERT INTO decant_postgres25_clickhouse6.schema_migrations VALUES (25, false);


INSERT INTO decant_postgres25_clickhouse6.secret VALUES (true, '\x520682acf3c59bdd8ba87cf903ed96a4');


INSERT INTO decant_postgres25_clickhouse6.sightings VALUES ('shops', 'shops.csv', '13173093/32/1798722292084932526/1798722292084932526', 'cc7f02c34c6c6862e8f7f26c43b813322e63d0abfe2a7eb1bb41cd8cb8b19987', 32);
INSERT INTO decant_postgres25_clickhouse6.sightings VALUES ('balances', 'inbox/balances-1.csv', '13173112/81/1798722292085083574/1798722292085083574', 'ff11b9a96f67154cabdd84f54dca944ddd9649e8d9dd3f1ff150ed73b49932e0', 81);
INSERT INTO decant_postgres25_clickhouse6.sightings VALUES ('payments', 'inbox/payments-1.csv', '13173072/266/1798722292084862829/1798722292084862829', '4ebf6a98549384ccf4479cc1d1c3803e4b01837ed47fe70271fcc783bd370942', 266);
INSERT INTO decant_postgres25_clickhouse6.sightings VALUES ('payments', 'inbox/payments-2.csv', '13173293/76/1798722294867442364/1798722294867442364', 'd56c2639dc72a6509ab835fbe5b1ca865dd6ffe84b8efca17d946f151b4ed52a', 76);
INSERT INTO decant_postgres25_clickhouse6.sightings VALUES ('balances', 'inbox/balances-2.csv', '13174340/113/1798722294870809341/1798722294870809341', 'bbc93e619aa330a25341bae0777f3d212a459726f350eefbcbfbccbea36c0171', 113);
INSERT INTO decant_postgres25_clickhouse6.sightings VALUES ('visits', 'inbox/visits-1.csv', '13174384/68/1798722294870826227/1798722294870826227', 'e35c702f912d4e100b9bc616db813ecfa3f94afc7b5df5798eb7aa603b5e651d', 68);
INSERT INTO decant_postgres25_clickhouse6.sightings VALUES ('payments', 'inbox/payments-3.csv', '13174389/76/1798722295615442337/1798722295615442337', 'ccf4548717130bd96d128b94f6f8ff624bef01022192183c00465c784a4c41f7', 76);
INSERT INTO decant_postgres25_clickhouse6.sightings VALUES ('cards', 'inbox/cards-20240301.csv', '13173066/25/1798722292084817229/1798722292084817229', '4fd346cd8db3b4f56c605a4c120448a50a25e428615490397206d8cd2a6ef944', 25);
INSERT INTO decant_postgres25_clickhouse6.sightings VALUES ('cards', 'inbox/cards-20240303.csv', '13173101/24/1798722292084998779/1798722292084998779', '7942abecd8bd863ce847eab805ed49caeb67caf44e193c3026e7373d693e7c04', 24);


INSERT INTO decant_postgres25_clickhouse6.tokens OVERRIDING SYSTEM VALUE VALUES (1, '0f070cde29558f466986168d3864e0eb0df09bebba16771916fc77cfc4e4efbb', 'reports', '{"roles": ["analyst"], "scope": {"district": ["西湖"]}}', '', 'operator', '2026-12-31 13:04:57.239578+00', '2204-12-18 13:04:57+00', NULL, '{}', '{}');


INSERT INTO decant_postgres25_clickhouse6.users VALUES ('keeper', '$argon2id$v=19$m=65536,t=3,p=1$C8INqaiEFD/bsG18hpdt9Q$K68RV7RkMnELTE+DT89Cm3ZSwoUyLY6HLIddTv2Nb64', '{"roles": ["admin"]}', false, 'operator', '2026-12-31 13:04:57.21498+00', '', '', NULL, '');


SELECT pg_catalog.setval('decant_postgres25_clickhouse6.approvals_id_seq', 1, false);


SELECT pg_catalog.setval('decant_postgres25_clickhouse6.audit_id_seq', 15, true);


SELECT pg_catalog.setval('decant_postgres25_clickhouse6.batches_id_seq', 11, true);


SELECT pg_catalog.setval('decant_postgres25_clickhouse6.check_results_id_seq', 1, false);


SELECT pg_catalog.setval('decant_postgres25_clickhouse6.file_versions_id_seq', 1, false);


SELECT pg_catalog.setval('decant_postgres25_clickhouse6.job_logs_id_seq', 10, true);


SELECT pg_catalog.setval('decant_postgres25_clickhouse6.job_runs_id_seq', 1, true);


SELECT pg_catalog.setval('decant_postgres25_clickhouse6.kpi_tests_id_seq', 28, true);


SELECT pg_catalog.setval('decant_postgres25_clickhouse6.tokens_id_seq', 1, true);


ALTER TABLE ONLY decant_postgres25_clickhouse6.alert_notices
    ADD CONSTRAINT alert_notices_pkey PRIMARY KEY (audience, key);


ALTER TABLE ONLY decant_postgres25_clickhouse6.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres25_clickhouse6.archive_files
    ADD CONSTRAINT archive_files_pkey PRIMARY KEY (key);


ALTER TABLE ONLY decant_postgres25_clickhouse6.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres25_clickhouse6.backup_records
    ADD CONSTRAINT backup_records_pkey PRIMARY KEY (task);


ALTER TABLE ONLY decant_postgres25_clickhouse6.batch_files
    ADD CONSTRAINT batch_files_pkey PRIMARY KEY (batch, number);


ALTER TABLE ONLY decant_postgres25_clickhouse6.batches
    ADD CONSTRAINT batches_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres25_clickhouse6.branch_inventories
    ADD CONSTRAINT branch_inventories_pkey PRIMARY KEY (branch);


ALTER TABLE ONLY decant_postgres25_clickhouse6.branch_troubles
    ADD CONSTRAINT branch_troubles_pkey PRIMARY KEY (branch, feed);


ALTER TABLE ONLY decant_postgres25_clickhouse6.changed_days
    ADD CONSTRAINT changed_days_pkey PRIMARY KEY (feed, attempt);


ALTER TABLE ONLY decant_postgres25_clickhouse6.check_results
    ADD CONSTRAINT check_results_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres25_clickhouse6.feed_methods
    ADD CONSTRAINT feed_methods_pkey PRIMARY KEY (feed, attempt);


ALTER TABLE ONLY decant_postgres25_clickhouse6.feed_versions
    ADD CONSTRAINT feed_versions_pkey PRIMARY KEY (feed, version);


ALTER TABLE ONLY decant_postgres25_clickhouse6.feeds
    ADD CONSTRAINT feeds_pkey PRIMARY KEY (name);


ALTER TABLE ONLY decant_postgres25_clickhouse6.file_versions
    ADD CONSTRAINT file_versions_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres25_clickhouse6.handovers
    ADD CONSTRAINT handovers_pkey PRIMARY KEY (feed);


ALTER TABLE ONLY decant_postgres25_clickhouse6.incomplete_days
    ADD CONSTRAINT incomplete_days_pkey PRIMARY KEY (day);


ALTER TABLE ONLY decant_postgres25_clickhouse6.job_logs
    ADD CONSTRAINT job_logs_pkey PRIMARY KEY (run, id);


ALTER TABLE ONLY decant_postgres25_clickhouse6.job_runs
    ADD CONSTRAINT job_runs_job_slot_key UNIQUE (job, slot);


ALTER TABLE ONLY decant_postgres25_clickhouse6.job_runs
    ADD CONSTRAINT job_runs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres25_clickhouse6.job_schedules
    ADD CONSTRAINT job_schedules_pkey PRIMARY KEY (job);


ALTER TABLE ONLY decant_postgres25_clickhouse6.job_tasks
    ADD CONSTRAINT job_tasks_pkey PRIMARY KEY (run, name);


ALTER TABLE ONLY decant_postgres25_clickhouse6.kpi_tests
    ADD CONSTRAINT kpi_tests_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres25_clickhouse6.mask_key
    ADD CONSTRAINT mask_key_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY decant_postgres25_clickhouse6.meetings
    ADD CONSTRAINT meetings_pkey PRIMARY KEY (feed, met_attempt, met_file, batch, file);


ALTER TABLE ONLY decant_postgres25_clickhouse6.notices
    ADD CONSTRAINT notices_pkey PRIMARY KEY (channel, key);


ALTER TABLE ONLY decant_postgres25_clickhouse6.passed_over
    ADD CONSTRAINT passed_over_pkey PRIMARY KEY (feed, name, day);


ALTER TABLE ONLY decant_postgres25_clickhouse6.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (feed, key, digest);


ALTER TABLE ONLY decant_postgres25_clickhouse6.report_copies
    ADD CONSTRAINT report_copies_pkey PRIMARY KEY (report, day, organisation, revision);


ALTER TABLE ONLY decant_postgres25_clickhouse6.report_runs
    ADD CONSTRAINT report_runs_pkey PRIMARY KEY (report, day);


ALTER TABLE ONLY decant_postgres25_clickhouse6.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);


ALTER TABLE ONLY decant_postgres25_clickhouse6.secret
    ADD CONSTRAINT secret_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY decant_postgres25_clickhouse6.sent_rejects
    ADD CONSTRAINT sent_rejects_pkey PRIMARY KEY (feed, split_by, organisation, recipient);


ALTER TABLE ONLY decant_postgres25_clickhouse6.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);


ALTER TABLE ONLY decant_postgres25_clickhouse6.sightings
    ADD CONSTRAINT sightings_pkey PRIMARY KEY (feed, name);


ALTER TABLE ONLY decant_postgres25_clickhouse6.skipped_files
    ADD CONSTRAINT skipped_files_pkey PRIMARY KEY (feed, name);


ALTER TABLE ONLY decant_postgres25_clickhouse6.standard_versions
    ADD CONSTRAINT standard_versions_pkey PRIMARY KEY (number);


ALTER TABLE ONLY decant_postgres25_clickhouse6.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);


ALTER TABLE ONLY decant_postgres25_clickhouse6.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres25_clickhouse6.troubles
    ADD CONSTRAINT troubles_pkey PRIMARY KEY (what);


ALTER TABLE ONLY decant_postgres25_clickhouse6.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (name);


ALTER TABLE ONLY decant_postgres25_clickhouse6.windows
    ADD CONSTRAINT windows_pkey PRIMARY KEY (feed, id);


CREATE INDEX batch_files_by_content ON decant_postgres25_clickhouse6.batch_files USING btree (feed, sha256);


CREATE INDEX batch_files_by_name ON decant_postgres25_clickhouse6.batch_files USING btree (feed, name);


CREATE INDEX batch_files_with_alerts ON decant_postgres25_clickhouse6.batch_files USING btree (batch) WHERE ((details ->> 'notices'::text) ~~ '%"alert: %'::text);


CREATE INDEX batch_files_with_lineage ON decant_postgres25_clickhouse6.batch_files USING btree (feed) WHERE (lineage IS NOT NULL);


CREATE INDEX batches_by_feed ON decant_postgres25_clickhouse6.batches USING btree (feed, attempt);


CREATE INDEX batches_by_id ON decant_postgres25_clickhouse6.batches USING btree (feed, id);


CREATE INDEX batches_by_start ON decant_postgres25_clickhouse6.batches USING btree (started_at);


CREATE INDEX batches_by_time ON decant_postgres25_clickhouse6.batches USING btree (feed, started_at);


CREATE INDEX batches_folded ON decant_postgres25_clickhouse6.batches USING btree (feed, attempt) WHERE (folded > 0);


CREATE INDEX batches_unfinished ON decant_postgres25_clickhouse6.batches USING btree (feed) WHERE (status = ANY (ARRAY['running'::text, 'held'::text]));


CREATE INDEX batches_with_unloaded_rows ON decant_postgres25_clickhouse6.batches USING btree (feed, id) WHERE ((counts -> 'read'::text) <> (counts -> 'loaded'::text));


CREATE INDEX check_results_by_name ON decant_postgres25_clickhouse6.check_results USING btree (name, id);


CREATE INDEX file_versions_by_path ON decant_postgres25_clickhouse6.file_versions USING btree (path, id);


CREATE INDEX job_runs_by_job ON decant_postgres25_clickhouse6.job_runs USING btree (job, id);


CREATE INDEX job_runs_open ON decant_postgres25_clickhouse6.job_runs USING btree (job) WHERE (ended_at IS NULL);


CREATE INDEX kpi_tests_by_kpi ON decant_postgres25_clickhouse6.kpi_tests USING btree (kpi, id);


CREATE INDEX kpi_tests_by_test ON decant_postgres25_clickhouse6.kpi_tests USING btree (kpi, test, id);


CREATE INDEX kpi_tests_passed ON decant_postgres25_clickhouse6.kpi_tests USING btree (ran_at) WHERE (failures = '{}'::text[]);


CREATE INDEX meetings_by_batch ON decant_postgres25_clickhouse6.meetings USING btree (batch);


CREATE INDEX receipts_by_age ON decant_postgres25_clickhouse6.receipts USING btree (at);


CREATE INDEX revisions_by_version ON decant_postgres25_clickhouse6.revisions USING btree (feed, version);


CREATE UNIQUE INDEX tokens_by_name ON decant_postgres25_clickhouse6.tokens USING btree (name);


CREATE UNIQUE INDEX users_by_subject ON decant_postgres25_clickhouse6.users USING btree (source, subject) WHERE (source <> ''::text);


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON decant_postgres25_clickhouse6.audit FOR EACH STATEMENT EXECUTE FUNCTION decant_postgres25_clickhouse6.refuse_change();


ALTER TABLE ONLY decant_postgres25_clickhouse6.batch_files
    ADD CONSTRAINT batch_files_batch_fkey FOREIGN KEY (batch) REFERENCES decant_postgres25_clickhouse6.batches(id) ON DELETE CASCADE;


ALTER TABLE ONLY decant_postgres25_clickhouse6.batches
    ADD CONSTRAINT batches_feed_fkey FOREIGN KEY (feed) REFERENCES decant_postgres25_clickhouse6.feeds(name);


ALTER TABLE ONLY decant_postgres25_clickhouse6.changed_days
    ADD CONSTRAINT changed_days_feed_fkey FOREIGN KEY (feed) REFERENCES decant_postgres25_clickhouse6.feeds(name);


ALTER TABLE ONLY decant_postgres25_clickhouse6.feed_methods
    ADD CONSTRAINT feed_methods_feed_fkey FOREIGN KEY (feed) REFERENCES decant_postgres25_clickhouse6.feeds(name);


ALTER TABLE ONLY decant_postgres25_clickhouse6.job_logs
    ADD CONSTRAINT job_logs_run_fkey FOREIGN KEY (run) REFERENCES decant_postgres25_clickhouse6.job_runs(id) ON DELETE CASCADE;


ALTER TABLE ONLY decant_postgres25_clickhouse6.job_tasks
    ADD CONSTRAINT job_tasks_run_fkey FOREIGN KEY (run) REFERENCES decant_postgres25_clickhouse6.job_runs(id) ON DELETE CASCADE;


ALTER TABLE ONLY decant_postgres25_clickhouse6.meetings
    ADD CONSTRAINT meetings_batch_fkey FOREIGN KEY (batch) REFERENCES decant_postgres25_clickhouse6.batches(id) ON DELETE CASCADE;


ALTER TABLE ONLY decant_postgres25_clickhouse6.passed_over
    ADD CONSTRAINT passed_over_feed_fkey FOREIGN KEY (feed) REFERENCES decant_postgres25_clickhouse6.feeds(name);


ALTER TABLE ONLY decant_postgres25_clickhouse6.report_copies
    ADD CONSTRAINT report_copies_report_day_fkey FOREIGN KEY (report, day) REFERENCES decant_postgres25_clickhouse6.report_runs(report, day) ON DELETE CASCADE;


ALTER TABLE ONLY decant_postgres25_clickhouse6.sent_rejects
    ADD CONSTRAINT sent_rejects_feed_fkey FOREIGN KEY (feed) REFERENCES decant_postgres25_clickhouse6.feeds(name);


ALTER TABLE ONLY decant_postgres25_clickhouse6.sessions
    ADD CONSTRAINT sessions_owner_fkey FOREIGN KEY (owner) REFERENCES decant_postgres25_clickhouse6.users(name);


ALTER TABLE ONLY decant_postgres25_clickhouse6.sightings
    ADD CONSTRAINT sightings_feed_fkey FOREIGN KEY (feed) REFERENCES decant_postgres25_clickhouse6.feeds(name);


ALTER TABLE ONLY decant_postgres25_clickhouse6.skipped_files
    ADD CONSTRAINT skipped_files_feed_fkey FOREIGN KEY (feed) REFERENCES decant_postgres25_clickhouse6.feeds(name);


ALTER TABLE ONLY decant_postgres25_clickhouse6.windows
    ADD CONSTRAINT windows_feed_fkey FOREIGN KEY (feed) REFERENCES decant_postgres25_clickhouse6.feeds(name);


