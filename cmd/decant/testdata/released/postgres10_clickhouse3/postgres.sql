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

CREATE SCHEMA decant_postgres10_clickhouse3;


CREATE FUNCTION decant_postgres10_clickhouse3.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION 'the audit trail can only be added to';
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE decant_postgres10_clickhouse3.archive_files (
    key text NOT NULL,
    feed text NOT NULL,
    manifest json NOT NULL,
    pending boolean NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.audit (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    address text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    detail text NOT NULL
);


ALTER TABLE decant_postgres10_clickhouse3.audit ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres10_clickhouse3.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres10_clickhouse3.batch_files (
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


CREATE TABLE decant_postgres10_clickhouse3.batches (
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
    archived integer[] DEFAULT '{}'::integer[] NOT NULL
);


ALTER TABLE decant_postgres10_clickhouse3.batches ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres10_clickhouse3.batches_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres10_clickhouse3.branch_troubles (
    branch text NOT NULL,
    feed text NOT NULL,
    detail text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.check_results (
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


ALTER TABLE decant_postgres10_clickhouse3.check_results ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres10_clickhouse3.check_results_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres10_clickhouse3.feed_versions (
    feed text NOT NULL,
    version text NOT NULL,
    definition text NOT NULL,
    first_used timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.feeds (
    name text NOT NULL,
    shape jsonb,
    snapshot jsonb DEFAULT '{}'::jsonb NOT NULL,
    last_attempt bigint DEFAULT 0 NOT NULL,
    open_attempt bigint DEFAULT 0 NOT NULL,
    attaching boolean DEFAULT false NOT NULL,
    purged_through bigint DEFAULT 0 NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.file_versions (
    id bigint NOT NULL,
    path text NOT NULL,
    text text,
    actor text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);


ALTER TABLE decant_postgres10_clickhouse3.file_versions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres10_clickhouse3.file_versions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres10_clickhouse3.incomplete_days (
    day text NOT NULL,
    missing text[] NOT NULL,
    marked_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.job_logs (
    id bigint NOT NULL,
    run bigint NOT NULL,
    task text NOT NULL,
    at timestamp with time zone NOT NULL,
    message text NOT NULL
);


ALTER TABLE decant_postgres10_clickhouse3.job_logs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres10_clickhouse3.job_logs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres10_clickhouse3.job_runs (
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
    ended_at timestamp with time zone
);


ALTER TABLE decant_postgres10_clickhouse3.job_runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres10_clickhouse3.job_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres10_clickhouse3.job_schedules (
    job text NOT NULL,
    schedule text DEFAULT ''::text NOT NULL,
    due timestamp with time zone,
    paused boolean DEFAULT false NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.job_tasks (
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


CREATE TABLE decant_postgres10_clickhouse3.kpi_tests (
    id bigint NOT NULL,
    kpi text NOT NULL,
    test text NOT NULL,
    batch bigint NOT NULL,
    checked bigint NOT NULL,
    failures text[] NOT NULL,
    seconds double precision NOT NULL,
    ran_at timestamp with time zone NOT NULL
);


ALTER TABLE decant_postgres10_clickhouse3.kpi_tests ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres10_clickhouse3.kpi_tests_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres10_clickhouse3.meetings (
    batch bigint NOT NULL,
    file bigint NOT NULL,
    feed text NOT NULL,
    met_attempt bigint NOT NULL,
    met_file bigint NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.notices (
    channel text NOT NULL,
    key text NOT NULL,
    occasion text NOT NULL,
    subject text NOT NULL,
    state text NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.receipts (
    feed text NOT NULL,
    key text NOT NULL,
    digest text NOT NULL,
    place text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.revisions (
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


CREATE TABLE decant_postgres10_clickhouse3.schema_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.secret (
    only_row boolean DEFAULT true NOT NULL,
    key bytea NOT NULL,
    CONSTRAINT secret_only_row_check CHECK (only_row)
);


CREATE TABLE decant_postgres10_clickhouse3.sessions (
    hash text NOT NULL,
    owner text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.sightings (
    feed text NOT NULL,
    name text NOT NULL,
    stamp text NOT NULL,
    sha256 text NOT NULL,
    size bigint NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.tokens (
    id bigint NOT NULL,
    hash text NOT NULL,
    name text NOT NULL,
    rights jsonb NOT NULL,
    owner text NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone
);


ALTER TABLE decant_postgres10_clickhouse3.tokens ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decant_postgres10_clickhouse3.tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE decant_postgres10_clickhouse3.troubles (
    what text NOT NULL,
    error text NOT NULL,
    since timestamp with time zone NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.users (
    name text NOT NULL,
    password text NOT NULL,
    rights jsonb NOT NULL,
    disabled boolean NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE decant_postgres10_clickhouse3.windows (
    feed text NOT NULL,
    id text NOT NULL,
    hashes bytea NOT NULL,
    saved_at timestamp with time zone DEFAULT now() NOT NULL
);


INSERT INTO decant_postgres10_clickhouse3.archive_files VALUES ('postgres10_clickhouse3/payments/1920-01/20261229T045557Z-qvg66gum.parquet', 'payments', '{"format":1,"key":"postgres10_clickhouse3/payments/1920-01/20261229T045557Z-qvg66gum.parquet","feed":"payments","month":192001,"timezone":"Asia/Shanghai","schema":[{"name":"id","type":"int","required":true},{"name":"at","type":"datetime","required":true},{"name":"shop","type":"string"},{"name":"card","type":"string","mask":{"kind":"card"}},{"name":"buyer","type":"string","mask":{"kind":"hash"}},{"name":"amount","type":"decimal","scale":2,"precision":18},{"name":"district","type":"string"},{"name":"_attempt","type":"int","required":true},{"name":"_file","type":"int","required":true},{"name":"_row","type":"int","required":true}],"rows":2,"control_sums":{"amount":"30.30","id":"3"},"checksums":{"_attempt":"18153169488550379940","_file":"15957662161604774044","_row":"16911794514285776463","amount":"7916144737215312564","at":"7225880230547434214","buyer":"14829200688189075537","card":"16170267051417737174","district":"16483320089501390823","id":"16911794514285776463","shop":"16402564655509621340"},"size":3079,"sha256":"2648fb62eeec145d309090579c64cff7aaeb31170ecc86c673b96072217d5604","through":4,"archived_at":"2026-12-29T04:55:57.744964367Z"}', false);


INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-29 04:55:54.169623+00', 'operator', 'command line', 'jobs run', 'night', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-29 04:55:55.885167+00', 'operator', 'command line', 'dict set', 'shops', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (3, '2026-12-29 04:55:56.224982+00', 'operator', 'command line', 'run', 'payments', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (4, '2026-12-29 04:55:56.636353+00', 'operator', 'command line', 'run', 'balances', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (5, '2026-12-29 04:55:57.06936+00', 'operator', 'command line', 'run', 'visits', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (6, '2026-12-29 04:55:57.22831+00', 'operator', 'command line', 'run', 'payments', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (7, '2026-12-29 04:55:57.601278+00', 'operator', 'command line', 'undo', '8', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (8, '2026-12-29 04:55:57.744193+00', 'operator', 'command line', 'archive run', '', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (9, '2026-12-29 04:55:58.201047+00', 'operator', 'command line', 'user add', 'keeper', '--role=[admin]');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (10, '2026-12-29 04:55:58.456095+00', 'operator', 'command line', 'token create', '', '--days=65000 --name=reports --role=[analyst] --scope=[district=西湖]');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (11, '2026-12-29 04:55:58.471905+00', 'operator', 'command line', 'backup', '', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (12, '2026-12-29 04:56:00.122731+00', 'operator', 'command line', 'rejects list', '', '');


INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (1, 0, 'shops', 'shops.csv', 'cc7f02c34c6c6862e8f7f26c43b813322e63d0abfe2a7eb1bb41cd8cb8b19987', 32, '9999319/32/1798520153018987438/1798520153018987438', 'published', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (2, 0, 'balances', 'inbox/balances-1.csv', 'ff11b9a96f67154cabdd84f54dca944ddd9649e8d9dd3f1ff150ed73b49932e0', 81, '9999323/81/1798520153019070372/1798520153019070372', 'published', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"balance": "300"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (3, 0, 'payments', 'inbox/payments-1.csv', '4ebf6a98549384ccf4479cc1d1c3803e4b01837ed47fe70271fcc783bd370942', 266, '9999316/266/1798520153018868411/1798520153018868411', 'published', '{"read": 5, "loaded": 3, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 2, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"id": "15", "amount": "111.1"}, "problems": [{"line": 5, "rows": 1, "rule": "type", "class": "invalid", "column": "amount", "message": "not a number"}, {"line": 6, "rows": 1, "rule": "lookup shops", "class": "unmatched", "column": "shop", "message": "dictionary shops has no entry for this shop"}], "unloaded": {"id": "9", "amount": "50.5"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (4, 0, 'shops', 'shops.csv', 'cc7f02c34c6c6862e8f7f26c43b813322e63d0abfe2a7eb1bb41cd8cb8b19987', 32, '9999319/32/1798520153018987438/1798520153018987438', 'published', '{"read": 2, "loaded": 0, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 2}', '{}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (4, 1, 'shops', 'edits', '', 0, '', 'published', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (5, 0, 'payments', 'inbox/payments-2.csv', 'd56c2639dc72a6509ab835fbe5b1ca865dd6ffe84b8efca17d946f151b4ed52a', 76, '9994373/76/1798520156208966734/1798520156208966734', 'published', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"id": "6", "amount": "60.6"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (6, 0, 'balances', 'inbox/balances-2.csv', 'bbc93e619aa330a25341bae0777f3d212a459726f350eefbcbfbccbea36c0171', 113, '9994432/113/1798520156209004961/1798520156209004961', 'published', '{"read": 3, "loaded": 2, "deleted": 0, "updated": 1, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 1}', '{"totals": {"balance": "650"}, "unloaded": {"balance": "200"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (7, 0, 'visits', 'inbox/visits-1.csv', 'e35c702f912d4e100b9bc616db813ecfa3f94afc7b5df5798eb7aa603b5e651d', 68, '9994343/68/1798520156207713588/1798520156207713588', 'held', '{"read": 2, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 1, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"guests": "7"}, "problems": [{"line": 3, "rows": 1, "rule": "type", "class": "invalid", "column": "guests", "message": "not a number"}], "unloaded": {"guests": "0"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (8, 0, 'payments', 'inbox/payments-3.csv', 'ccf4548717130bd96d128b94f6f8ff624bef01022192183c00465c784a4c41f7', 76, '9994996/76/1798520157207713634/1798520157207713634', 'undone', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"id": "7", "amount": "7000"}}', NULL, NULL, NULL);


INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (1, 'shops', 'load', 'sync', 'published', '', 1, 'operator', '4037ac771600', '{}', '4b0809b44ef686202f3df437bb95dbaf', NULL, 0, '', '', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.029}, {"step": "judge", "seconds": 0.029}, {"step": "stage", "seconds": 0.054}, {"step": "gate", "seconds": 0.007}, {"step": "attach", "seconds": 0.011}, {"step": "verify", "seconds": 0.034}]', '2026-12-29 04:55:54.278046+00', '2026-12-29 04:55:54.446565+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (2, 'balances', 'load', 'merge', 'published', '', 1, 'operator', 'fe3b78a898fe', '{}', '', NULL, 0, '', '', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.019}, {"step": "judge", "seconds": 0.038}, {"step": "stage", "seconds": 0.11}, {"step": "gate", "seconds": 0.175}, {"step": "attach", "seconds": 0.024}, {"step": "verify", "seconds": 0.046}]', '2026-12-29 04:55:54.334158+00', '2026-12-29 04:55:54.754499+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (4, 'shops', 'load', 'sync', 'published', '', 2, 'operator', '4037ac771600', '{}', '0cd903ef663ea04b1810d1490218f795', '[{"hash": "260051756256811054230075081400407161679", "actor": "operator", "cells": {"shop": "c", "district": "上城"}}]', 0, '', '', '{"read": 3, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 2}', '[{"step": "read", "seconds": 0.019}, {"step": "judge", "seconds": 0.059}, {"step": "stage", "seconds": 0.058}, {"step": "gate", "seconds": 0.005}, {"step": "trace", "seconds": 0.008}, {"step": "attach", "seconds": 0.014}, {"step": "verify", "seconds": 0.028}]', '2026-12-29 04:55:55.968997+00', '2026-12-29 04:55:56.164762+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (5, 'payments', 'load', 'append', 'published', '', 2, 'operator', 'd3465d93ec6b', '{"shops": 2}', '', NULL, 0, '', '', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.028}, {"step": "judge", "seconds": 0.035}, {"step": "stage", "seconds": 0.063}, {"step": "gate", "seconds": 0.133}, {"step": "keep", "seconds": 0.001}, {"step": "attach", "seconds": 0.009}, {"step": "verify", "seconds": 0.021}]', '2026-12-29 04:55:56.284368+00', '2026-12-29 04:55:56.57889+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (6, 'balances', 'load', 'merge', 'published', '', 2, 'operator', 'fe3b78a898fe', '{}', '', NULL, 0, '', '', '{"read": 3, "loaded": 2, "deleted": 0, "updated": 1, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 1}', '[{"step": "read", "seconds": 0.012}, {"step": "judge", "seconds": 0.052}, {"step": "stage", "seconds": 0.072}, {"step": "gate", "seconds": 0.135}, {"step": "trace", "seconds": 0.013}, {"step": "attach", "seconds": 0.014}, {"step": "verify", "seconds": 0.029}]', '2026-12-29 04:55:56.677834+00', '2026-12-29 04:55:57.009351+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (7, 'visits', 'load', 'append', 'held', '1 of 2 rows were rejected, and max_rejects is 10% (line 3, guests: not a number)', 1, 'operator', '36615f6a2582', '{}', '', NULL, 0, '', '', '{"read": 2, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 1, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.009}, {"step": "judge", "seconds": 0.009}, {"step": "stage", "seconds": 0.051}, {"step": "gate", "seconds": 0.016}]', '2026-12-29 04:55:57.106215+00', '2026-12-29 04:55:57.194662+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (8, 'payments', 'load', 'append', 'undone', 'undone by operator', 3, 'operator', 'd3465d93ec6b', '{"shops": 2}', '', NULL, 0, '', '', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.016}, {"step": "judge", "seconds": 0.027}, {"step": "stage", "seconds": 0.05}, {"step": "gate", "seconds": 0.139}, {"step": "keep", "seconds": 0.005}, {"step": "attach", "seconds": 0.01}, {"step": "verify", "seconds": 0.024}]', '2026-12-29 04:55:57.280765+00', '2026-12-29 04:55:57.556135+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (3, 'payments', 'load', 'append', 'published', '', 1, 'operator', 'd3465d93ec6b', '{"shops": 1}', '', NULL, 0, '', '', '{"read": 5, "loaded": 3, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 2, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.032}, {"step": "judge", "seconds": 0.042}, {"step": "stage", "seconds": 0.139}, {"step": "gate", "seconds": 0.17}, {"step": "keep", "seconds": 0.003}, {"step": "attach", "seconds": 0.02}, {"step": "verify", "seconds": 0.032}]', '2026-12-29 04:55:54.63425+00', '2026-12-29 04:55:55.077421+00', true, '{192001}');


INSERT INTO decant_postgres10_clickhouse3.feed_versions VALUES ('shops', '4037ac771600', '{"Source":{"Files":["shops.csv"],"Pick":"all","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"shop","type":"string","required":true,"From":["shop"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"district","type":"string","From":["district"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":["shop"],"Time":"","Load":"sync","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":null,"Derive":null,"Index":null,"ValidFrom":"","ValidTo":"","Parent":"","MaxRejects":{"Amount":"10","Percent":true},"MaxDeletes":{"Amount":"50","Percent":true},"KeepInput":false,"AllowLoss":null,"Name":"shops","Dictionary":true,"Fields":[{"name":"shop","type":"string","required":true},{"name":"district","type":"string"}]}', '2026-12-29 04:55:54.278046+00');
INSERT INTO decant_postgres10_clickhouse3.feed_versions VALUES ('balances', 'fe3b78a898fe', '{"Source":{"Files":["inbox/balances-*.csv"],"Pick":"all","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"card","type":"string","required":true,"mask":{"kind":"card"},"From":["card"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"day","type":"date","required":true,"From":["day"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"balance","type":"decimal","scale":2,"precision":18,"From":["balance"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":["card"],"Time":"day","Load":"merge","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":null,"Derive":null,"Index":null,"ValidFrom":"","ValidTo":"","Parent":"","MaxRejects":{"Amount":"10","Percent":true},"MaxDeletes":{"Amount":"50","Percent":true},"KeepInput":false,"AllowLoss":null,"Name":"balances","Dictionary":false,"Fields":[{"name":"card","type":"string","required":true,"mask":{"kind":"card"}},{"name":"day","type":"date","required":true},{"name":"balance","type":"decimal","scale":2,"precision":18}]}', '2026-12-29 04:55:54.334158+00');
INSERT INTO decant_postgres10_clickhouse3.feed_versions VALUES ('payments', 'd3465d93ec6b', '{"Source":{"Files":["inbox/payments-*.csv"],"Pick":"all","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"id","type":"int","required":true,"From":["id"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"at","type":"datetime","required":true,"From":["at"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"shop","type":"string","From":["shop"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"card","type":"string","mask":{"kind":"card"},"From":["card"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"buyer","type":"string","mask":{"kind":"hash"},"From":["buyer"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"amount","type":"decimal","scale":2,"precision":18,"From":["amount"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":["id"],"Time":"at","Load":"append","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":[{"Name":"shops","Match":[{"Ours":"shop","Theirs":"shop"}],"Take":[{"Ours":"district","Theirs":"district"}],"Missing":"reject"}],"Derive":null,"Index":null,"ValidFrom":"","ValidTo":"","Parent":"","MaxRejects":{"Amount":"50","Percent":true},"MaxDeletes":{"Amount":"50","Percent":true},"KeepInput":true,"AllowLoss":null,"Name":"payments","Dictionary":false,"Fields":[{"name":"id","type":"int","required":true},{"name":"at","type":"datetime","required":true},{"name":"shop","type":"string"},{"name":"card","type":"string","mask":{"kind":"card"}},{"name":"buyer","type":"string","mask":{"kind":"hash"}},{"name":"amount","type":"decimal","scale":2,"precision":18},{"name":"district","type":"string"}]}', '2026-12-29 04:55:54.63425+00');
INSERT INTO decant_postgres10_clickhouse3.feed_versions VALUES ('visits', '36615f6a2582', '{"Source":{"Files":["inbox/visits-*.csv"],"Pick":"all","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"day","type":"date","required":true,"From":["day"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"guests","type":"int","From":["guests"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"rain","type":"float","From":["rain"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"open","type":"bool","From":["open"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":null,"Time":"day","Load":"append","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":null,"Derive":null,"Index":null,"ValidFrom":"","ValidTo":"","Parent":"","MaxRejects":{"Amount":"10","Percent":true},"MaxDeletes":{"Amount":"50","Percent":true},"KeepInput":false,"AllowLoss":null,"Name":"visits","Dictionary":false,"Fields":[{"name":"day","type":"date","required":true},{"name":"guests","type":"int"},{"name":"rain","type":"float"},{"name":"open","type":"bool"}]}', '2026-12-29 04:55:57.106215+00');


INSERT INTO decant_postgres10_clickhouse3.feeds VALUES ('visits', '{"time": "day", "fields": [{"name": "day", "type": "date", "required": true}, {"name": "guests", "type": "int"}, {"name": "rain", "type": "float"}, {"name": "open", "type": "bool"}], "timezone": "Asia/Shanghai"}', '{"mark": 0}', 1, 0, false, 6);
INSERT INTO decant_postgres10_clickhouse3.feeds VALUES ('shops', '{"key": ["shop"], "fields": [{"name": "shop", "type": "string", "required": true}, {"name": "district", "type": "string"}], "timezone": "Asia/Shanghai"}', '{"mark": 2}', 2, 0, false, 0);
INSERT INTO decant_postgres10_clickhouse3.feeds VALUES ('payments', '{"key": ["id"], "time": "at", "fields": [{"name": "id", "type": "int", "required": true}, {"name": "at", "type": "datetime", "required": true}, {"name": "shop", "type": "string"}, {"mask": {"kind": "card"}, "name": "card", "type": "string"}, {"mask": {"kind": "hash"}, "name": "buyer", "type": "string"}, {"name": "amount", "type": "decimal", "scale": 2, "precision": 18}, {"name": "district", "type": "string"}], "timezone": "Asia/Shanghai"}', '{"mark": 4, "undone": [3], "rollups": {"cdb736083ee4": {"table": "payments@rollup_ro6h3lyqdg", "months": {"192001": [{"rows": 2, "attempt": 1}], "202403": [{"rows": 1, "attempt": 1}], "202404": [{"rows": 1, "attempt": 4}]}}}, "archived": {"192001": {"rows": 2, "files": ["postgres10_clickhouse3/payments/1920-01/20261229T045557Z-qvg66gum.parquet"], "through": 4}}, "ceilings": {"id": "0137"}, "removals": 1}', 4, 0, false, 2);
INSERT INTO decant_postgres10_clickhouse3.feeds VALUES ('balances', '{"key": ["card"], "time": "day", "fields": [{"mask": {"kind": "card"}, "name": "card", "type": "string", "required": true}, {"name": "day", "type": "date", "required": true}, {"name": "balance", "type": "decimal", "scale": 2, "precision": 18}], "timezone": "Asia/Shanghai"}', '{"mark": 2, "rollups": {"db1c9e024b49": {"table": "balances@rollup_6gsn2pryss", "months": {"202403": [{"rows": 1, "attempt": 2}], "202404": [{"rows": 2, "attempt": 2}]}}}, "tombstones": true}', 2, 0, false, 1);


INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (1, 1, '', '2026-12-29 04:55:54.182251+00', 'started');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (2, 1, 'load:balances', '2026-12-29 04:55:54.183968+00', 'started');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (3, 1, 'load:shops', '2026-12-29 04:55:54.183567+00', 'started');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (4, 1, 'load:shops', '2026-12-29 04:55:54.513548+00', 'succeeded: 2 read, 2 loaded, 0 rejected');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (5, 1, 'load:payments', '2026-12-29 04:55:54.519188+00', 'started');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (6, 1, 'load:balances', '2026-12-29 04:55:54.833663+00', 'succeeded: 2 read, 2 loaded, 0 rejected');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (7, 1, 'load:payments', '2026-12-29 04:55:55.110845+00', 'succeeded: 5 read, 3 loaded, 2 rejected');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (8, 1, 'kpi_test', '2026-12-29 04:55:55.114929+00', 'started');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (9, 1, 'kpi_test', '2026-12-29 04:55:55.859678+00', 'succeeded: 8 tests passed');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (10, 1, '', '2026-12-29 04:55:55.862169+00', 'succeeded');


INSERT INTO decant_postgres10_clickhouse3.job_runs OVERRIDING SYSTEM VALUE VALUES (1, 'night', NULL, 'operator', 'succeeded', '', 0, 0, false, '2026-12-29 04:55:54.179594+00', '2026-12-29 04:55:55.862164+00');


INSERT INTO decant_postgres10_clickhouse3.job_schedules VALUES ('night', '', NULL, false);


INSERT INTO decant_postgres10_clickhouse3.job_tasks VALUES (1, 'load:shops', 0, 'succeeded', 1, '2026-12-29 04:55:54.18307+00', '2026-12-29 04:55:54.513546+00', '{"counts": {"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}, "batches": [1], "seconds": 0.329988154}', '2 read, 2 loaded, 0 rejected');
INSERT INTO decant_postgres10_clickhouse3.job_tasks VALUES (1, 'load:balances', 1, 'succeeded', 1, '2026-12-29 04:55:54.183523+00', '2026-12-29 04:55:54.833661+00', '{"counts": {"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}, "batches": [2], "seconds": 0.649689735}', '2 read, 2 loaded, 0 rejected');
INSERT INTO decant_postgres10_clickhouse3.job_tasks VALUES (1, 'load:payments', 2, 'succeeded', 1, '2026-12-29 04:55:54.518608+00', '2026-12-29 04:55:55.110843+00', '{"counts": {"read": 5, "loaded": 3, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 2, "repaired": 0, "duplicate": 0, "unchanged": 0}, "batches": [3], "seconds": 0.591644842}', '5 read, 3 loaded, 2 rejected');
INSERT INTO decant_postgres10_clickhouse3.job_tasks VALUES (1, 'kpi_test', 3, 'succeeded', 1, '2026-12-29 04:55:55.114453+00', '2026-12-29 04:55:55.859675+00', '{"counts": {"read": 0, "loaded": 0, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}, "seconds": 0.744743076}', '8 tests passed');


INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (1, 'deposits', 'totals', 2, 2, '{}', 0.007, '2026-12-29 04:55:54.566166+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (2, 'deposits', 'rollup', 2, 2, '{}', 0.03, '2026-12-29 04:55:54.590365+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (3, 'deposits', 'parts', 2, 2, '{}', 0.027, '2026-12-29 04:55:54.620541+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (4, 'deposits', 'reference', 2, 1, '{}', 0.029, '2026-12-29 04:55:54.647611+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (5, 'takings', 'totals', 3, 3, '{}', 0.008, '2026-12-29 04:55:54.916985+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (6, 'takings', 'rollup', 3, 12, '{}', 0.033, '2026-12-29 04:55:54.941197+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (7, 'takings', 'parts', 3, 8, '{}', 0.024, '2026-12-29 04:55:54.974104+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (8, 'takings', 'reference', 3, 4, '{}', 0.023, '2026-12-29 04:55:54.99775+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (9, 'deposits', 'totals', 0, 3, '{}', 0.012, '2026-12-29 04:55:55.13729+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (10, 'deposits', 'rollup', 0, 7, '{}', 0.103, '2026-12-29 04:55:55.203852+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (11, 'deposits', 'parts', 0, 6, '{}', 0.038, '2026-12-29 04:55:55.30696+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (12, 'deposits', 'reference', 0, 5, '{}', 0.025, '2026-12-29 04:55:55.344983+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (13, 'takings', 'totals', 0, 4, '{}', 0.013, '2026-12-29 04:55:55.38706+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (14, 'takings', 'rollup', 0, 60, '{}', 0.235, '2026-12-29 04:55:55.469207+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (15, 'takings', 'parts', 0, 67, '{}', 0.114, '2026-12-29 04:55:55.703745+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (16, 'takings', 'reference', 0, 56, '{}', 0.04, '2026-12-29 04:55:55.817447+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (17, 'takings', 'totals', 5, 3, '{}', 0.005, '2026-12-29 04:55:56.450431+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (18, 'takings', 'rollup', 5, 4, '{}', 0.027, '2026-12-29 04:55:56.468448+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (19, 'takings', 'parts', 5, 4, '{}', 0.024, '2026-12-29 04:55:56.495262+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (20, 'takings', 'reference', 5, 4, '{}', 0.025, '2026-12-29 04:55:56.519419+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (21, 'deposits', 'totals', 6, 2, '{}', 0.005, '2026-12-29 04:55:56.875113+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (22, 'deposits', 'rollup', 6, 4, '{}', 0.021, '2026-12-29 04:55:56.893156+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (23, 'deposits', 'parts', 6, 4, '{}', 0.015, '2026-12-29 04:55:56.914646+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (24, 'deposits', 'reference', 6, 1, '{}', 0.021, '2026-12-29 04:55:56.930087+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (25, 'takings', 'totals', 8, 3, '{}', 0.005, '2026-12-29 04:55:57.425043+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (26, 'takings', 'rollup', 8, 4, '{}', 0.027, '2026-12-29 04:55:57.442337+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (27, 'takings', 'parts', 8, 4, '{}', 0.022, '2026-12-29 04:55:57.468845+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (28, 'takings', 'reference', 8, 4, '{}', 0.023, '2026-12-29 04:55:57.491128+00');


INSERT INTO decant_postgres10_clickhouse3.meetings VALUES (6, 0, 'balances', 1, 0);


INSERT INTO decant_postgres10_clickhouse3.revisions VALUES ('shops', 1, 1, 'published', 'operator', '2026-12-29 04:55:54.446565+00', 'a', NULL, '{"district":"西湖","shop":"a"}');
INSERT INTO decant_postgres10_clickhouse3.revisions VALUES ('shops', 1, 1, 'published', 'operator', '2026-12-29 04:55:54.446565+00', 'b', NULL, '{"district":"滨江","shop":"b"}');
INSERT INTO decant_postgres10_clickhouse3.revisions VALUES ('shops', 2, 4, 'published', 'operator', '2026-12-29 04:55:56.164762+00', 'c', NULL, '{"district":"上城","shop":"c"}');


INSERT INTO decant_postgres10_clickhouse3.schema_migrations VALUES (10, false);


INSERT INTO decant_postgres10_clickhouse3.secret VALUES (true, '\xf0a7caa0385f2107719efe61cd4a2a33');


INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('shops', 'shops.csv', '9999319/32/1798520153018987438/1798520153018987438', 'cc7f02c34c6c6862e8f7f26c43b813322e63d0abfe2a7eb1bb41cd8cb8b19987', 32);
INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('balances', 'inbox/balances-1.csv', '9999323/81/1798520153019070372/1798520153019070372', 'ff11b9a96f67154cabdd84f54dca944ddd9649e8d9dd3f1ff150ed73b49932e0', 81);
INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('payments', 'inbox/payments-1.csv', '9999316/266/1798520153018868411/1798520153018868411', '4ebf6a98549384ccf4479cc1d1c3803e4b01837ed47fe70271fcc783bd370942', 266);
INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('payments', 'inbox/payments-2.csv', '9994373/76/1798520156208966734/1798520156208966734', 'd56c2639dc72a6509ab835fbe5b1ca865dd6ffe84b8efca17d946f151b4ed52a', 76);
INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('balances', 'inbox/balances-2.csv', '9994432/113/1798520156209004961/1798520156209004961', 'bbc93e619aa330a25341bae0777f3d212a459726f350eefbcbfbccbea36c0171', 113);
INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('visits', 'inbox/visits-1.csv', '9994343/68/1798520156207713588/1798520156207713588', 'e35c702f912d4e100b9bc616db813ecfa3f94afc7b5df5798eb7aa603b5e651d', 68);
INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('payments', 'inbox/payments-3.csv', '9994996/76/1798520157207713634/1798520157207713634', 'ccf4548717130bd96d128b94f6f8ff624bef01022192183c00465c784a4c41f7', 76);


INSERT INTO decant_postgres10_clickhouse3.tokens OVERRIDING SYSTEM VALUE VALUES (1, '72ab6f18478e2b308e943d32baa0a33cf11e67420a837d00cdecfdfc3712fe63', 'reports', '{"roles": ["analyst"], "scope": {"district": ["西湖"]}}', '', 'operator', '2026-12-29 04:55:58.457188+00', '2204-12-16 04:55:58+00', NULL);


INSERT INTO decant_postgres10_clickhouse3.users VALUES ('keeper', '$argon2id$v=19$m=65536,t=3,p=1$arWNMLvQTP4BkhMOQWqdfQ$GupTmYCwIUpeSPhGcW7fRfZcvJkP6sSjr5m3XivW5ew', '{"roles": ["admin"]}', false, 'operator', '2026-12-29 04:55:58.441937+00');


SELECT pg_catalog.setval('decant_postgres10_clickhouse3.audit_id_seq', 12, true);


SELECT pg_catalog.setval('decant_postgres10_clickhouse3.batches_id_seq', 8, true);


SELECT pg_catalog.setval('decant_postgres10_clickhouse3.check_results_id_seq', 1, false);


SELECT pg_catalog.setval('decant_postgres10_clickhouse3.file_versions_id_seq', 1, false);


SELECT pg_catalog.setval('decant_postgres10_clickhouse3.job_logs_id_seq', 10, true);


SELECT pg_catalog.setval('decant_postgres10_clickhouse3.job_runs_id_seq', 1, true);


SELECT pg_catalog.setval('decant_postgres10_clickhouse3.kpi_tests_id_seq', 28, true);


SELECT pg_catalog.setval('decant_postgres10_clickhouse3.tokens_id_seq', 1, true);


ALTER TABLE ONLY decant_postgres10_clickhouse3.archive_files
    ADD CONSTRAINT archive_files_pkey PRIMARY KEY (key);


ALTER TABLE ONLY decant_postgres10_clickhouse3.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres10_clickhouse3.batch_files
    ADD CONSTRAINT batch_files_pkey PRIMARY KEY (batch, number);


ALTER TABLE ONLY decant_postgres10_clickhouse3.batches
    ADD CONSTRAINT batches_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres10_clickhouse3.branch_troubles
    ADD CONSTRAINT branch_troubles_pkey PRIMARY KEY (branch, feed);


ALTER TABLE ONLY decant_postgres10_clickhouse3.check_results
    ADD CONSTRAINT check_results_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres10_clickhouse3.feed_versions
    ADD CONSTRAINT feed_versions_pkey PRIMARY KEY (feed, version);


ALTER TABLE ONLY decant_postgres10_clickhouse3.feeds
    ADD CONSTRAINT feeds_pkey PRIMARY KEY (name);


ALTER TABLE ONLY decant_postgres10_clickhouse3.file_versions
    ADD CONSTRAINT file_versions_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres10_clickhouse3.incomplete_days
    ADD CONSTRAINT incomplete_days_pkey PRIMARY KEY (day);


ALTER TABLE ONLY decant_postgres10_clickhouse3.job_logs
    ADD CONSTRAINT job_logs_pkey PRIMARY KEY (run, id);


ALTER TABLE ONLY decant_postgres10_clickhouse3.job_runs
    ADD CONSTRAINT job_runs_job_slot_key UNIQUE (job, slot);


ALTER TABLE ONLY decant_postgres10_clickhouse3.job_runs
    ADD CONSTRAINT job_runs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres10_clickhouse3.job_schedules
    ADD CONSTRAINT job_schedules_pkey PRIMARY KEY (job);


ALTER TABLE ONLY decant_postgres10_clickhouse3.job_tasks
    ADD CONSTRAINT job_tasks_pkey PRIMARY KEY (run, name);


ALTER TABLE ONLY decant_postgres10_clickhouse3.kpi_tests
    ADD CONSTRAINT kpi_tests_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres10_clickhouse3.meetings
    ADD CONSTRAINT meetings_pkey PRIMARY KEY (feed, met_attempt, met_file, batch, file);


ALTER TABLE ONLY decant_postgres10_clickhouse3.notices
    ADD CONSTRAINT notices_pkey PRIMARY KEY (channel, key);


ALTER TABLE ONLY decant_postgres10_clickhouse3.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (feed, key, digest);


ALTER TABLE ONLY decant_postgres10_clickhouse3.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);


ALTER TABLE ONLY decant_postgres10_clickhouse3.secret
    ADD CONSTRAINT secret_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY decant_postgres10_clickhouse3.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);


ALTER TABLE ONLY decant_postgres10_clickhouse3.sightings
    ADD CONSTRAINT sightings_pkey PRIMARY KEY (feed, name);


ALTER TABLE ONLY decant_postgres10_clickhouse3.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);


ALTER TABLE ONLY decant_postgres10_clickhouse3.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);


ALTER TABLE ONLY decant_postgres10_clickhouse3.troubles
    ADD CONSTRAINT troubles_pkey PRIMARY KEY (what);


ALTER TABLE ONLY decant_postgres10_clickhouse3.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (name);


ALTER TABLE ONLY decant_postgres10_clickhouse3.windows
    ADD CONSTRAINT windows_pkey PRIMARY KEY (feed, id);


CREATE INDEX batch_files_by_content ON decant_postgres10_clickhouse3.batch_files USING btree (feed, sha256);


CREATE INDEX batch_files_by_name ON decant_postgres10_clickhouse3.batch_files USING btree (feed, name);


CREATE INDEX batch_files_with_lineage ON decant_postgres10_clickhouse3.batch_files USING btree (feed) WHERE (lineage IS NOT NULL);


CREATE INDEX batches_by_feed ON decant_postgres10_clickhouse3.batches USING btree (feed, attempt);


CREATE INDEX batches_by_start ON decant_postgres10_clickhouse3.batches USING btree (started_at);


CREATE INDEX batches_by_time ON decant_postgres10_clickhouse3.batches USING btree (feed, started_at);


CREATE INDEX batches_unfinished ON decant_postgres10_clickhouse3.batches USING btree (feed) WHERE (status = ANY (ARRAY['running'::text, 'held'::text]));


CREATE INDEX check_results_by_name ON decant_postgres10_clickhouse3.check_results USING btree (name, id);


CREATE INDEX file_versions_by_path ON decant_postgres10_clickhouse3.file_versions USING btree (path, id);


CREATE INDEX job_runs_by_job ON decant_postgres10_clickhouse3.job_runs USING btree (job, id);


CREATE INDEX job_runs_open ON decant_postgres10_clickhouse3.job_runs USING btree (job) WHERE (ended_at IS NULL);


CREATE INDEX kpi_tests_by_kpi ON decant_postgres10_clickhouse3.kpi_tests USING btree (kpi, id);


CREATE INDEX kpi_tests_by_test ON decant_postgres10_clickhouse3.kpi_tests USING btree (kpi, test, id);


CREATE INDEX kpi_tests_passed ON decant_postgres10_clickhouse3.kpi_tests USING btree (ran_at) WHERE (failures = '{}'::text[]);


CREATE INDEX meetings_by_batch ON decant_postgres10_clickhouse3.meetings USING btree (batch);


CREATE INDEX receipts_by_age ON decant_postgres10_clickhouse3.receipts USING btree (at);


CREATE INDEX revisions_by_version ON decant_postgres10_clickhouse3.revisions USING btree (feed, version);


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON decant_postgres10_clickhouse3.audit FOR EACH STATEMENT EXECUTE FUNCTION decant_postgres10_clickhouse3.refuse_change();


ALTER TABLE ONLY decant_postgres10_clickhouse3.batch_files
    ADD CONSTRAINT batch_files_batch_fkey FOREIGN KEY (batch) REFERENCES decant_postgres10_clickhouse3.batches(id) ON DELETE CASCADE;


ALTER TABLE ONLY decant_postgres10_clickhouse3.batches
    ADD CONSTRAINT batches_feed_fkey FOREIGN KEY (feed) REFERENCES decant_postgres10_clickhouse3.feeds(name);


ALTER TABLE ONLY decant_postgres10_clickhouse3.job_logs
    ADD CONSTRAINT job_logs_run_fkey FOREIGN KEY (run) REFERENCES decant_postgres10_clickhouse3.job_runs(id) ON DELETE CASCADE;


ALTER TABLE ONLY decant_postgres10_clickhouse3.job_tasks
    ADD CONSTRAINT job_tasks_run_fkey FOREIGN KEY (run) REFERENCES decant_postgres10_clickhouse3.job_runs(id) ON DELETE CASCADE;


ALTER TABLE ONLY decant_postgres10_clickhouse3.meetings
    ADD CONSTRAINT meetings_batch_fkey FOREIGN KEY (batch) REFERENCES decant_postgres10_clickhouse3.batches(id) ON DELETE CASCADE;


ALTER TABLE ONLY decant_postgres10_clickhouse3.sessions
    ADD CONSTRAINT sessions_owner_fkey FOREIGN KEY (owner) REFERENCES decant_postgres10_clickhouse3.users(name);


ALTER TABLE ONLY decant_postgres10_clickhouse3.sightings
    ADD CONSTRAINT sightings_feed_fkey FOREIGN KEY (feed) REFERENCES decant_postgres10_clickhouse3.feeds(name);


ALTER TABLE ONLY decant_postgres10_clickhouse3.windows
    ADD CONSTRAINT windows_feed_fkey FOREIGN KEY (feed) REFERENCES decant_postgres10_clickhouse3.feeds(name);


