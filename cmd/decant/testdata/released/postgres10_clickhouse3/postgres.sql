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


INSERT INTO decant_postgres10_clickhouse3.archive_files VALUES ('postgres10_clickhouse3/payments/1920-01/20261226T112223Z-4aaink43.parquet', 'payments', '{"format":1,"key":"postgres10_clickhouse3/payments/1920-01/20261226T112223Z-4aaink43.parquet","feed":"payments","month":192001,"timezone":"Asia/Shanghai","schema":[{"name":"id","type":"int","required":true},{"name":"at","type":"datetime","required":true},{"name":"shop","type":"string"},{"name":"card","type":"string","mask":{"kind":"card"}},{"name":"buyer","type":"string","mask":{"kind":"hash"}},{"name":"amount","type":"decimal","scale":2,"precision":18},{"name":"district","type":"string"},{"name":"_attempt","type":"int","required":true},{"name":"_file","type":"int","required":true},{"name":"_row","type":"int","required":true}],"rows":2,"control_sums":{"amount":"30.30","id":"3"},"checksums":{"_attempt":"18153169488550379940","_file":"15957662161604774044","_row":"16911794514285776463","amount":"7916144737215312564","at":"7225880230547434214","buyer":"2069689317854892320","card":"16170267051417737174","district":"16483320089501390823","id":"16911794514285776463","shop":"16402564655509621340"},"size":3079,"sha256":"056986516ce17033dbe702c7fd0d96a33bc6c195aeb1ab56fbff6e3b35bfb099","through":4,"archived_at":"2026-12-26T11:22:23.582955215Z"}', false);


INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-26 11:22:18.667022+00', 'operator', 'command line', 'jobs run', 'night', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-26 11:22:20.994182+00', 'operator', 'command line', 'dict set', 'shops', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (3, '2026-12-26 11:22:21.478929+00', 'operator', 'command line', 'run', 'payments', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (4, '2026-12-26 11:22:21.976392+00', 'operator', 'command line', 'run', 'balances', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (5, '2026-12-26 11:22:22.661787+00', 'operator', 'command line', 'run', 'visits', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (6, '2026-12-26 11:22:22.925295+00', 'operator', 'command line', 'run', 'payments', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (7, '2026-12-26 11:22:23.412993+00', 'operator', 'command line', 'undo', '8', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (8, '2026-12-26 11:22:23.582022+00', 'operator', 'command line', 'archive run', '', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (9, '2026-12-26 11:22:24.205021+00', 'operator', 'command line', 'user add', 'keeper', '--role=[admin]');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (10, '2026-12-26 11:22:24.508292+00', 'operator', 'command line', 'token create', '', '--days=65000 --name=reports --role=[analyst] --scope=[district=西湖]');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (11, '2026-12-26 11:22:24.529108+00', 'operator', 'command line', 'backup', '', '');
INSERT INTO decant_postgres10_clickhouse3.audit OVERRIDING SYSTEM VALUE VALUES (12, '2026-12-26 11:22:27.328789+00', 'operator', 'command line', 'rejects list', '', '');


INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (1, 0, 'shops', 'shops.csv', 'cc7f02c34c6c6862e8f7f26c43b813322e63d0abfe2a7eb1bb41cd8cb8b19987', 32, '11059487/32/1798284136968234206/1798284136968234206', 'published', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (2, 0, 'balances', 'inbox/balances-1.csv', 'ff11b9a96f67154cabdd84f54dca944ddd9649e8d9dd3f1ff150ed73b49932e0', 81, '11165992/81/1798284136968145355/1798284136968145355', 'published', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"balance": "300"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (3, 0, 'payments', 'inbox/payments-1.csv', '4ebf6a98549384ccf4479cc1d1c3803e4b01837ed47fe70271fcc783bd370942', 266, '11166000/266/1798284136968332712/1798284136968332712', 'published', '{"read": 5, "loaded": 3, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 2, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"id": "15", "amount": "111.1"}, "problems": [{"line": 5, "rows": 1, "rule": "type", "class": "invalid", "column": "amount", "message": "not a number"}, {"line": 6, "rows": 1, "rule": "lookup shops", "class": "unmatched", "column": "shop", "message": "dictionary shops has no entry for this shop"}], "unloaded": {"id": "9", "amount": "50.5"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (4, 0, 'shops', 'shops.csv', 'cc7f02c34c6c6862e8f7f26c43b813322e63d0abfe2a7eb1bb41cd8cb8b19987', 32, '11059487/32/1798284136968234206/1798284136968234206', 'published', '{"read": 2, "loaded": 0, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 2}', '{}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (4, 1, 'shops', 'edits', '', 0, '', 'published', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (5, 0, 'payments', 'inbox/payments-2.csv', 'd56c2639dc72a6509ab835fbe5b1ca865dd6ffe84b8efca17d946f151b4ed52a', 76, '11166121/76/1798284141456671523/1798284141456671523', 'published', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"id": "6", "amount": "60.6"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (6, 0, 'balances', 'inbox/balances-2.csv', 'bbc93e619aa330a25341bae0777f3d212a459726f350eefbcbfbccbea36c0171', 113, '11166123/113/1798284141458839904/1798284141458839904', 'published', '{"read": 3, "loaded": 2, "deleted": 0, "updated": 1, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 1}', '{"totals": {"balance": "650"}, "unloaded": {"balance": "200"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (7, 0, 'visits', 'inbox/visits-1.csv', 'e35c702f912d4e100b9bc616db813ecfa3f94afc7b5df5798eb7aa603b5e651d', 68, '11166124/68/1798284141458861536/1798284141458861536', 'held', '{"read": 2, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 1, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"guests": "7"}, "problems": [{"line": 3, "rows": 1, "rule": "type", "class": "invalid", "column": "guests", "message": "not a number"}], "unloaded": {"guests": "0"}}', NULL, NULL, NULL);
INSERT INTO decant_postgres10_clickhouse3.batch_files VALUES (8, 0, 'payments', 'inbox/payments-3.csv', 'ccf4548717130bd96d128b94f6f8ff624bef01022192183c00465c784a4c41f7', 76, '11166125/76/1798284142898574261/1798284142898574261', 'undone', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '{"totals": {"id": "7", "amount": "7000"}}', NULL, NULL, NULL);


INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (1, 'shops', 'load', 'sync', 'published', '', 1, 'operator', '4037ac771600', '{}', '4b0809b44ef686202f3df437bb95dbaf', NULL, 0, '', '', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.027}, {"step": "judge", "seconds": 0.045}, {"step": "stage", "seconds": 0.056}, {"step": "gate", "seconds": 0.013}, {"step": "attach", "seconds": 0.016}, {"step": "verify", "seconds": 0.029}]', '2026-12-26 11:22:18.797897+00', '2026-12-26 11:22:18.996431+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (2, 'balances', 'load', 'merge', 'published', '', 1, 'operator', 'fe3b78a898fe', '{}', '', NULL, 0, '', '', '{"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.024}, {"step": "judge", "seconds": 0.038}, {"step": "stage", "seconds": 0.064}, {"step": "gate", "seconds": 0.245}, {"step": "attach", "seconds": 0.016}, {"step": "verify", "seconds": 0.047}]', '2026-12-26 11:22:18.849773+00', '2026-12-26 11:22:19.295507+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (4, 'shops', 'load', 'sync', 'published', '', 2, 'operator', '4037ac771600', '{}', 'b575c5854cf62b4fc299e6937a9589e2', '[{"hash": "189391967133839362433851846536225558063", "actor": "operator", "cells": {"shop": "c", "district": "上城"}}]', 0, '', '', '{"read": 3, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 2}', '[{"step": "read", "seconds": 0.031}, {"step": "judge", "seconds": 0.095}, {"step": "stage", "seconds": 0.087}, {"step": "gate", "seconds": 0.011}, {"step": "trace", "seconds": 0.013}, {"step": "attach", "seconds": 0.011}, {"step": "verify", "seconds": 0.046}]', '2026-12-26 11:22:21.101685+00', '2026-12-26 11:22:21.401116+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (5, 'payments', 'load', 'append', 'published', '', 2, 'operator', 'd3465d93ec6b', '{"shops": 2}', '', NULL, 0, '', '', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.019}, {"step": "judge", "seconds": 0.042}, {"step": "stage", "seconds": 0.053}, {"step": "gate", "seconds": 0.186}, {"step": "keep", "seconds": 0.002}, {"step": "attach", "seconds": 0.014}, {"step": "verify", "seconds": 0.039}]', '2026-12-26 11:22:21.563243+00', '2026-12-26 11:22:21.923635+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (6, 'balances', 'load', 'merge', 'published', '', 2, 'operator', 'fe3b78a898fe', '{}', '', NULL, 0, '', '', '{"read": 3, "loaded": 2, "deleted": 0, "updated": 1, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 1}', '[{"step": "read", "seconds": 0.018}, {"step": "judge", "seconds": 0.076}, {"step": "stage", "seconds": 0.121}, {"step": "gate", "seconds": 0.235}, {"step": "trace", "seconds": 0.018}, {"step": "attach", "seconds": 0.022}, {"step": "verify", "seconds": 0.063}]', '2026-12-26 11:22:22.025823+00', '2026-12-26 11:22:22.583621+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (7, 'visits', 'load', 'append', 'held', '1 of 2 rows were rejected, and max_rejects is 10% (line 3, guests: not a number)', 1, 'operator', '36615f6a2582', '{}', '', NULL, 0, '', '', '{"read": 2, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 1, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.019}, {"step": "judge", "seconds": 0.018}, {"step": "stage", "seconds": 0.057}, {"step": "gate", "seconds": 0.031}]', '2026-12-26 11:22:22.745887+00', '2026-12-26 11:22:22.875397+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (8, 'payments', 'load', 'append', 'undone', 'undone by operator', 3, 'operator', 'd3465d93ec6b', '{"shops": 2}', '', NULL, 0, '', '', '{"read": 1, "loaded": 1, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.019}, {"step": "judge", "seconds": 0.033}, {"step": "stage", "seconds": 0.046}, {"step": "gate", "seconds": 0.186}, {"step": "keep", "seconds": 0.002}, {"step": "attach", "seconds": 0.012}, {"step": "verify", "seconds": 0.033}]', '2026-12-26 11:22:23.021655+00', '2026-12-26 11:22:23.360707+00', false, '{}');
INSERT INTO decant_postgres10_clickhouse3.batches OVERRIDING SYSTEM VALUE VALUES (3, 'payments', 'load', 'append', 'published', '', 1, 'operator', 'd3465d93ec6b', '{"shops": 1}', '', NULL, 0, '', '', '{"read": 5, "loaded": 3, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 2, "repaired": 0, "duplicate": 0, "unchanged": 0}', '[{"step": "read", "seconds": 0.03}, {"step": "judge", "seconds": 0.054}, {"step": "stage", "seconds": 0.143}, {"step": "gate", "seconds": 0.226}, {"step": "keep", "seconds": 0.002}, {"step": "attach", "seconds": 0.022}, {"step": "verify", "seconds": 0.051}]', '2026-12-26 11:22:19.201532+00', '2026-12-26 11:22:19.73609+00', true, '{192001}');


INSERT INTO decant_postgres10_clickhouse3.feed_versions VALUES ('shops', '4037ac771600', '{"Source":{"Files":["shops.csv"],"Pick":"all","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"shop","type":"string","required":true,"From":["shop"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"district","type":"string","From":["district"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":["shop"],"Time":"","Load":"sync","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":null,"Derive":null,"Index":null,"ValidFrom":"","ValidTo":"","Parent":"","MaxRejects":{"Amount":"10","Percent":true},"MaxDeletes":{"Amount":"50","Percent":true},"KeepInput":false,"AllowLoss":null,"Name":"shops","Dictionary":true,"Fields":[{"name":"shop","type":"string","required":true},{"name":"district","type":"string"}]}', '2026-12-26 11:22:18.797897+00');
INSERT INTO decant_postgres10_clickhouse3.feed_versions VALUES ('balances', 'fe3b78a898fe', '{"Source":{"Files":["inbox/balances-*.csv"],"Pick":"all","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"card","type":"string","required":true,"mask":{"kind":"card"},"From":["card"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"day","type":"date","required":true,"From":["day"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"balance","type":"decimal","scale":2,"precision":18,"From":["balance"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":["card"],"Time":"day","Load":"merge","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":null,"Derive":null,"Index":null,"ValidFrom":"","ValidTo":"","Parent":"","MaxRejects":{"Amount":"10","Percent":true},"MaxDeletes":{"Amount":"50","Percent":true},"KeepInput":false,"AllowLoss":null,"Name":"balances","Dictionary":false,"Fields":[{"name":"card","type":"string","required":true,"mask":{"kind":"card"}},{"name":"day","type":"date","required":true},{"name":"balance","type":"decimal","scale":2,"precision":18}]}', '2026-12-26 11:22:18.849773+00');
INSERT INTO decant_postgres10_clickhouse3.feed_versions VALUES ('payments', 'd3465d93ec6b', '{"Source":{"Files":["inbox/payments-*.csv"],"Pick":"all","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"id","type":"int","required":true,"From":["id"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"at","type":"datetime","required":true,"From":["at"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"shop","type":"string","From":["shop"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"card","type":"string","mask":{"kind":"card"},"From":["card"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"buyer","type":"string","mask":{"kind":"hash"},"From":["buyer"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"amount","type":"decimal","scale":2,"precision":18,"From":["amount"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":["id"],"Time":"at","Load":"append","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":[{"Name":"shops","Match":[{"Ours":"shop","Theirs":"shop"}],"Take":[{"Ours":"district","Theirs":"district"}],"Missing":"reject"}],"Derive":null,"Index":null,"ValidFrom":"","ValidTo":"","Parent":"","MaxRejects":{"Amount":"50","Percent":true},"MaxDeletes":{"Amount":"50","Percent":true},"KeepInput":true,"AllowLoss":null,"Name":"payments","Dictionary":false,"Fields":[{"name":"id","type":"int","required":true},{"name":"at","type":"datetime","required":true},{"name":"shop","type":"string"},{"name":"card","type":"string","mask":{"kind":"card"}},{"name":"buyer","type":"string","mask":{"kind":"hash"}},{"name":"amount","type":"decimal","scale":2,"precision":18},{"name":"district","type":"string"}]}', '2026-12-26 11:22:19.201532+00');
INSERT INTO decant_postgres10_clickhouse3.feed_versions VALUES ('visits', '36615f6a2582', '{"Source":{"Files":["inbox/visits-*.csv"],"Pick":"all","Format":"","Encoding":"utf-8","Separator":"","Decimal":"","Member":null,"MaxUnpacked":0,"Header":{"Absent":false,"Names":null},"SkipFirst":0,"SkipLast":0,"Sheet":null,"Merged":"","Records":"","Fields":null,"Widths":"","Ragged":false,"CRC":null,"Unpivot":null,"Pivot":null},"Columns":[{"name":"day","type":"date","required":true,"From":["day"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"guests","type":"int","From":["guests"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"rain","type":"float","From":["rain"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""},{"name":"open","type":"bool","From":["open"],"Optional":false,"Format":"","Round":false,"Trim":null,"Nulls":null,"Default":null,"Min":null,"Max":null,"In":null,"Pattern":"","Normalize":null,"Strip":null,"Replace":null,"ClockChange":""}],"Key":null,"Time":"day","Load":"append","Filter":{"text":""},"Resent":"hold","Rules":null,"Lookups":null,"Derive":null,"Index":null,"ValidFrom":"","ValidTo":"","Parent":"","MaxRejects":{"Amount":"10","Percent":true},"MaxDeletes":{"Amount":"50","Percent":true},"KeepInput":false,"AllowLoss":null,"Name":"visits","Dictionary":false,"Fields":[{"name":"day","type":"date","required":true},{"name":"guests","type":"int"},{"name":"rain","type":"float"},{"name":"open","type":"bool"}]}', '2026-12-26 11:22:22.745887+00');


INSERT INTO decant_postgres10_clickhouse3.feeds VALUES ('visits', '{"time": "day", "fields": [{"name": "day", "type": "date", "required": true}, {"name": "guests", "type": "int"}, {"name": "rain", "type": "float"}, {"name": "open", "type": "bool"}], "timezone": "Asia/Shanghai"}', '{"mark": 0}', 1, 0, false, 6);
INSERT INTO decant_postgres10_clickhouse3.feeds VALUES ('shops', '{"key": ["shop"], "fields": [{"name": "shop", "type": "string", "required": true}, {"name": "district", "type": "string"}], "timezone": "Asia/Shanghai"}', '{"mark": 2}', 2, 0, false, 0);
INSERT INTO decant_postgres10_clickhouse3.feeds VALUES ('payments', '{"key": ["id"], "time": "at", "fields": [{"name": "id", "type": "int", "required": true}, {"name": "at", "type": "datetime", "required": true}, {"name": "shop", "type": "string"}, {"mask": {"kind": "card"}, "name": "card", "type": "string"}, {"mask": {"kind": "hash"}, "name": "buyer", "type": "string"}, {"name": "amount", "type": "decimal", "scale": 2, "precision": 18}, {"name": "district", "type": "string"}], "timezone": "Asia/Shanghai"}', '{"mark": 4, "undone": [3], "rollups": {"cdb736083ee4": {"table": "payments@rollup_emua4xcnvo", "months": {"192001": [{"rows": 2, "attempt": 1}], "202403": [{"rows": 1, "attempt": 1}], "202404": [{"rows": 1, "attempt": 4}]}}}, "archived": {"192001": {"rows": 2, "files": ["postgres10_clickhouse3/payments/1920-01/20261226T112223Z-4aaink43.parquet"], "through": 4}}, "ceilings": {"id": "0137"}, "removals": 1}', 4, 0, false, 2);
INSERT INTO decant_postgres10_clickhouse3.feeds VALUES ('balances', '{"key": ["card"], "time": "day", "fields": [{"mask": {"kind": "card"}, "name": "card", "type": "string", "required": true}, {"name": "day", "type": "date", "required": true}, {"name": "balance", "type": "decimal", "scale": 2, "precision": 18}], "timezone": "Asia/Shanghai"}', '{"mark": 2, "rollups": {"db1c9e024b49": {"table": "balances@rollup_phsn552b4v", "months": {"202403": [{"rows": 1, "attempt": 2}], "202404": [{"rows": 2, "attempt": 2}]}}}, "tombstones": true}', 2, 0, false, 1);


INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (1, 1, '', '2026-12-26 11:22:18.687003+00', 'started');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (2, 1, 'load:shops', '2026-12-26 11:22:18.690545+00', 'started');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (3, 1, 'load:balances', '2026-12-26 11:22:18.691538+00', 'started');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (4, 1, 'load:shops', '2026-12-26 11:22:19.076012+00', 'succeeded: 2 read, 2 loaded, 0 rejected');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (5, 1, 'load:payments', '2026-12-26 11:22:19.083894+00', 'started');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (6, 1, 'load:balances', '2026-12-26 11:22:19.359882+00', 'succeeded: 2 read, 2 loaded, 0 rejected');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (7, 1, 'load:payments', '2026-12-26 11:22:19.769277+00', 'succeeded: 5 read, 3 loaded, 2 rejected');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (8, 1, 'kpi_test', '2026-12-26 11:22:19.774173+00', 'started');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (9, 1, 'kpi_test', '2026-12-26 11:22:20.966122+00', 'succeeded: 8 tests passed');
INSERT INTO decant_postgres10_clickhouse3.job_logs OVERRIDING SYSTEM VALUE VALUES (10, 1, '', '2026-12-26 11:22:20.968808+00', 'succeeded');


INSERT INTO decant_postgres10_clickhouse3.job_runs OVERRIDING SYSTEM VALUE VALUES (1, 'night', NULL, 'operator', 'succeeded', '', 0, 0, false, '2026-12-26 11:22:18.68194+00', '2026-12-26 11:22:20.9688+00');


INSERT INTO decant_postgres10_clickhouse3.job_schedules VALUES ('night', '', NULL, false);


INSERT INTO decant_postgres10_clickhouse3.job_tasks VALUES (1, 'load:shops', 0, 'succeeded', 1, '2026-12-26 11:22:18.689211+00', '2026-12-26 11:22:19.076009+00', '{"counts": {"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}, "batches": [1], "seconds": 0.385481859}', '2 read, 2 loaded, 0 rejected');
INSERT INTO decant_postgres10_clickhouse3.job_tasks VALUES (1, 'load:balances', 1, 'succeeded', 1, '2026-12-26 11:22:18.690478+00', '2026-12-26 11:22:19.359878+00', '{"counts": {"read": 2, "loaded": 2, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}, "batches": [2], "seconds": 0.66842505}', '2 read, 2 loaded, 0 rejected');
INSERT INTO decant_postgres10_clickhouse3.job_tasks VALUES (1, 'load:payments', 2, 'succeeded', 1, '2026-12-26 11:22:19.082197+00', '2026-12-26 11:22:19.769275+00', '{"counts": {"read": 5, "loaded": 3, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 2, "repaired": 0, "duplicate": 0, "unchanged": 0}, "batches": [3], "seconds": 0.685391512}', '5 read, 3 loaded, 2 rejected');
INSERT INTO decant_postgres10_clickhouse3.job_tasks VALUES (1, 'kpi_test', 3, 'succeeded', 1, '2026-12-26 11:22:19.773263+00', '2026-12-26 11:22:20.966113+00', '{"counts": {"read": 0, "loaded": 0, "deleted": 0, "updated": 0, "filtered": 0, "rejected": 0, "repaired": 0, "duplicate": 0, "unchanged": 0}, "seconds": 1.191927869}', '8 tests passed');


INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (1, 'deposits', 'totals', 2, 2, '{}', 0.013, '2026-12-26 11:22:19.065409+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (2, 'deposits', 'rollup', 2, 2, '{}', 0.036, '2026-12-26 11:22:19.104352+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (3, 'deposits', 'parts', 2, 2, '{}', 0.031, '2026-12-26 11:22:19.140141+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (4, 'deposits', 'reference', 2, 1, '{}', 0.054, '2026-12-26 11:22:19.171503+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (5, 'takings', 'totals', 3, 3, '{}', 0.011, '2026-12-26 11:22:19.52534+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (6, 'takings', 'rollup', 3, 12, '{}', 0.032, '2026-12-26 11:22:19.559092+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (7, 'takings', 'parts', 3, 8, '{}', 0.034, '2026-12-26 11:22:19.59123+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (8, 'takings', 'reference', 3, 4, '{}', 0.034, '2026-12-26 11:22:19.625541+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (9, 'deposits', 'totals', 0, 3, '{}', 0.017, '2026-12-26 11:22:19.801318+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (10, 'deposits', 'rollup', 0, 7, '{}', 0.158, '2026-12-26 11:22:19.904126+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (11, 'deposits', 'parts', 0, 6, '{}', 0.07, '2026-12-26 11:22:20.062569+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (12, 'deposits', 'reference', 0, 5, '{}', 0.036, '2026-12-26 11:22:20.132994+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (13, 'takings', 'totals', 0, 4, '{}', 0.022, '2026-12-26 11:22:20.200129+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (14, 'takings', 'rollup', 0, 60, '{}', 0.37, '2026-12-26 11:22:20.346349+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (15, 'takings', 'parts', 0, 67, '{}', 0.195, '2026-12-26 11:22:20.716414+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (16, 'takings', 'reference', 0, 56, '{}', 0.051, '2026-12-26 11:22:20.911452+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (17, 'takings', 'totals', 5, 3, '{}', 0.006, '2026-12-26 11:22:21.728654+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (18, 'takings', 'rollup', 5, 4, '{}', 0.044, '2026-12-26 11:22:21.75422+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (19, 'takings', 'parts', 5, 4, '{}', 0.032, '2026-12-26 11:22:21.797853+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (20, 'takings', 'reference', 5, 4, '{}', 0.036, '2026-12-26 11:22:21.829403+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (21, 'deposits', 'totals', 6, 2, '{}', 0.007, '2026-12-26 11:22:22.342607+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (22, 'deposits', 'rollup', 6, 4, '{}', 0.045, '2026-12-26 11:22:22.367143+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (23, 'deposits', 'parts', 6, 4, '{}', 0.031, '2026-12-26 11:22:22.412133+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (24, 'deposits', 'reference', 6, 1, '{}', 0.035, '2026-12-26 11:22:22.442994+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (25, 'takings', 'totals', 8, 3, '{}', 0.008, '2026-12-26 11:22:23.185742+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (26, 'takings', 'rollup', 8, 4, '{}', 0.032, '2026-12-26 11:22:23.212307+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (27, 'takings', 'parts', 8, 4, '{}', 0.033, '2026-12-26 11:22:23.244516+00');
INSERT INTO decant_postgres10_clickhouse3.kpi_tests OVERRIDING SYSTEM VALUE VALUES (28, 'takings', 'reference', 8, 4, '{}', 0.034, '2026-12-26 11:22:23.277271+00');


INSERT INTO decant_postgres10_clickhouse3.meetings VALUES (6, 0, 'balances', 1, 0);


INSERT INTO decant_postgres10_clickhouse3.revisions VALUES ('shops', 1, 1, 'published', 'operator', '2026-12-26 11:22:18.996431+00', 'a', NULL, '{"district":"西湖","shop":"a"}');
INSERT INTO decant_postgres10_clickhouse3.revisions VALUES ('shops', 1, 1, 'published', 'operator', '2026-12-26 11:22:18.996431+00', 'b', NULL, '{"district":"滨江","shop":"b"}');
INSERT INTO decant_postgres10_clickhouse3.revisions VALUES ('shops', 2, 4, 'published', 'operator', '2026-12-26 11:22:21.401116+00', 'c', NULL, '{"district":"上城","shop":"c"}');


INSERT INTO decant_postgres10_clickhouse3.schema_migrations VALUES (10, false);


INSERT INTO decant_postgres10_clickhouse3.secret VALUES (true, '\x397f588498c6bb947425cb2240e15a23');


INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('shops', 'shops.csv', '11059487/32/1798284136968234206/1798284136968234206', 'cc7f02c34c6c6862e8f7f26c43b813322e63d0abfe2a7eb1bb41cd8cb8b19987', 32);
INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('balances', 'inbox/balances-1.csv', '11165992/81/1798284136968145355/1798284136968145355', 'ff11b9a96f67154cabdd84f54dca944ddd9649e8d9dd3f1ff150ed73b49932e0', 81);
INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('payments', 'inbox/payments-1.csv', '11166000/266/1798284136968332712/1798284136968332712', '4ebf6a98549384ccf4479cc1d1c3803e4b01837ed47fe70271fcc783bd370942', 266);
INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('payments', 'inbox/payments-2.csv', '11166121/76/1798284141456671523/1798284141456671523', 'd56c2639dc72a6509ab835fbe5b1ca865dd6ffe84b8efca17d946f151b4ed52a', 76);
INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('balances', 'inbox/balances-2.csv', '11166123/113/1798284141458839904/1798284141458839904', 'bbc93e619aa330a25341bae0777f3d212a459726f350eefbcbfbccbea36c0171', 113);
INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('visits', 'inbox/visits-1.csv', '11166124/68/1798284141458861536/1798284141458861536', 'e35c702f912d4e100b9bc616db813ecfa3f94afc7b5df5798eb7aa603b5e651d', 68);
INSERT INTO decant_postgres10_clickhouse3.sightings VALUES ('payments', 'inbox/payments-3.csv', '11166125/76/1798284142898574261/1798284142898574261', 'ccf4548717130bd96d128b94f6f8ff624bef01022192183c00465c784a4c41f7', 76);


INSERT INTO decant_postgres10_clickhouse3.tokens OVERRIDING SYSTEM VALUE VALUES (1, 'd5f8fd8659d39a19eb02e47ccee32973d2506e3735f752b6125ab43be0c1f857', 'reports', '{"roles": ["analyst"], "scope": {"district": ["西湖"]}}', '', 'operator', '2026-12-26 11:22:24.512464+00', '2204-12-13 11:22:24+00', NULL);


INSERT INTO decant_postgres10_clickhouse3.users VALUES ('keeper', '$argon2id$v=19$m=65536,t=3,p=1$yhCeMYrCcnPXjwt71vsfEw$kO3jc3q/bv6UzhUaZdR5bcoI8iJzCwgS1qMM/4gtfPk', '{"roles": ["admin"]}', false, 'operator', '2026-12-26 11:22:24.489467+00');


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


