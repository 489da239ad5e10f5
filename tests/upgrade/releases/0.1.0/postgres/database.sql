SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.check_work() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
            IF NOT COALESCE((SELECT channel FROM deliveries WHERE id = NEW.delivery_id), '') IN ('hq', 'slack', 'teams', 'text') THEN
                RAISE EXCEPTION USING MESSAGE = 'work needs a delivery on a channel that has a queue', ERRCODE = 'check_violation';
            END IF;
            RETURN NEW;
        END $$;
CREATE FUNCTION public.epoch_now() RETURNS double precision
    LANGUAGE sql
    AS $$ SELECT date_part('epoch', clock_timestamp()) $$;
CREATE FUNCTION public.refuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
           RAISE EXCEPTION USING MESSAGE = TG_ARGV[0], ERRCODE = 'check_violation';
       END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.api_keys (
    id text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL COLLATE pg_catalog."C",
    tenant text COLLATE pg_catalog."C",
    created_at double precision NOT NULL,
    revoked_at double precision
);
CREATE TABLE public.connections (
    name text NOT NULL COLLATE pg_catalog."C",
    resume_at double precision DEFAULT 0 NOT NULL,
    unknowns integer DEFAULT 0 NOT NULL,
    held_since double precision,
    held_code text,
    probe text COLLATE pg_catalog."C",
    probed_at double precision DEFAULT 0 NOT NULL,
    starts text DEFAULT '[]'::text NOT NULL,
    credentials text
);
CREATE TABLE public.counters (
    name text NOT NULL COLLATE pg_catalog."C",
    labels text NOT NULL COLLATE pg_catalog."C",
    shard integer NOT NULL,
    value double precision NOT NULL
);
CREATE TABLE public.dead_letters (
    id text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    delivery_id text COLLATE pg_catalog."C"
);
CREATE TABLE public.deliveries (
    id text NOT NULL COLLATE pg_catalog."C",
    notice_id text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    channel text NOT NULL COLLATE pg_catalog."C",
    title text,
    body text NOT NULL,
    first_due_at double precision NOT NULL,
    expires_at double precision,
    retry_of text COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    due_at double precision NOT NULL,
    updated_at double precision NOT NULL,
    reason text COLLATE pg_catalog."C",
    ticket text COLLATE pg_catalog."C",
    lane text NOT NULL COLLATE pg_catalog."C",
    destination text,
    attempts integer NOT NULL,
    attempt text COLLATE pg_catalog."C",
    tried_at double precision,
    lease_until double precision,
    check_at double precision,
    checks integer NOT NULL,
    reference text COLLATE pg_catalog."C",
    operator text,
    event_count integer NOT NULL,
    CONSTRAINT deliveries_channel_check CHECK ((channel = ANY (ARRAY['console'::text, 'email'::text, 'text'::text, 'slack'::text, 'teams'::text, 'hq'::text]))),
    CONSTRAINT deliveries_status_check CHECK ((status = ANY (ARRAY['queued'::text, 'sending'::text, 'sent'::text, 'ambiguous'::text, 'delivered'::text, 'failed'::text, 'skipped'::text, 'cancelled'::text, 'expired'::text]))),
    CONSTRAINT payload_fits CHECK ((octet_length((COALESCE(title, ''::text) || body)) <= 8192)),
    CONSTRAINT skip_has_reason CHECK (((status <> 'skipped'::text) OR (COALESCE(reason, ''::text) <> ''::text)))
);
CREATE TABLE public.events (
    delivery_id text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    kind text NOT NULL,
    at double precision NOT NULL,
    detail text,
    identity text,
    attempt text COLLATE pg_catalog."C",
    outcome text COLLATE pg_catalog."C"
);
CREATE TABLE public.marks (
    name text NOT NULL COLLATE pg_catalog."C",
    at double precision NOT NULL
);
CREATE TABLE public.notices (
    id text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    phone text,
    slack_user text,
    topic_key text COLLATE pg_catalog."C",
    channels text NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    due_at double precision NOT NULL,
    in_inbox boolean NOT NULL,
    read_at double precision,
    closed_at double precision,
    CONSTRAINT notices_kind_check CHECK ((kind = ANY (ARRAY['person'::text, 'room'::text]))),
    CONSTRAINT notices_status_check CHECK ((status = ANY (ARRAY['routed'::text, 'delivering'::text, 'delivered'::text, 'partially_delivered'::text, 'failed'::text, 'no_channel'::text, 'superseded'::text, 'withdrawn'::text])))
)
WITH (fillfactor='80');
CREATE TABLE public.pauses (
    tenant text NOT NULL COLLATE pg_catalog."C",
    channel text NOT NULL COLLATE pg_catalog."C",
    operator text NOT NULL,
    since double precision NOT NULL
);
CREATE TABLE public.requests (
    id text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    fingerprint text COLLATE pg_catalog."C",
    topic text COLLATE pg_catalog."C",
    created_at double precision NOT NULL
);
CREATE TABLE public.schema_migration (
    id integer NOT NULL,
    name character varying(255) NOT NULL,
    applied timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.schema_migration_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.schema_migration_id_seq OWNED BY public.schema_migration.id;
CREATE TABLE public.sessions (
    digest text NOT NULL COLLATE pg_catalog."C",
    key_id text NOT NULL COLLATE pg_catalog."C",
    expires_at double precision NOT NULL
);
CREATE TABLE public.slack_workspaces (
    tenant text NOT NULL COLLATE pg_catalog."C",
    sealed_token text NOT NULL,
    rooms text NOT NULL
);
CREATE TABLE public.turns (
    lane text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    ticket text NOT NULL COLLATE pg_catalog."C",
    gap double precision NOT NULL,
    free_at double precision
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');
CREATE TABLE public.work (
    id text NOT NULL COLLATE pg_catalog."C",
    delivery_id text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    flow text NOT NULL COLLATE pg_catalog."C",
    lane text NOT NULL COLLATE pg_catalog."C",
    due_at double precision NOT NULL,
    ready boolean NOT NULL,
    CONSTRAINT work_queue_check CHECK ((queue = ANY (ARRAY['chat'::text, 'text'::text])))
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');
ALTER TABLE ONLY public.schema_migration ALTER COLUMN id SET DEFAULT nextval('public.schema_migration_id_seq'::regclass);
INSERT INTO public.api_keys VALUES ('key_0663eb08fc812589d6353d00', 'c9e138c2979dac7538039fd8a59866f13b46011aa45b55127279c84221f81e5b', NULL, 1798710979.494347, NULL);
INSERT INTO public.api_keys VALUES ('key_0663eb09016465ed1b446879', 'e2889058411bcf352d135fe3519e425d8dd363e2368d9019a01fc5e33e685861', 'acme', 1798710979.81466, NULL);
INSERT INTO public.api_keys VALUES ('key_0663eb09065a2fb9d2d7fa3e', '001709135bca8e0b1be74b23bf1b4429fa2eb4b4f62b74f4646c0bb17e8990e1', 'acme', 1798710980.139741, 1798710980.465361);
INSERT INTO public.connections VALUES ('slack/globex', 0, 0, NULL, NULL, NULL, 0, '[]', NULL);
INSERT INTO public.connections VALUES ('slack/acme', 1798710983.7742534, 0, NULL, NULL, NULL, 0, '[]', NULL);
INSERT INTO public.connections VALUES ('hq', 0, 2, NULL, NULL, NULL, 0, '[[1798710982, 1], [1798710985, 1], [1798710986, 1], [1798710989, 2]]', 'e18f04b3c6ceb8f5');
INSERT INTO public.connections VALUES ('slack/initech', 0, 0, 1798710988.56085, 'token_revoked', NULL, 1798710988.56085, '[]', NULL);
INSERT INTO public.connections VALUES ('slack/umbrella', 1798714588.609879, 0, NULL, NULL, NULL, 0, '[]', NULL);
INSERT INTO public.connections VALUES ('text', 0, 0, NULL, NULL, NULL, 0, '[]', '6e9e572d51791ba2');
INSERT INTO public.counters VALUES ('deliveries', 'console,delivered', 7, 1);
INSERT INTO public.counters VALUES ('deliveries', 'console,delivered', 5, 1);
INSERT INTO public.counters VALUES ('deliveries', 'console,delivered', 4, 3);
INSERT INTO public.counters VALUES ('deliveries', 'console,delivered', 1, 2);
INSERT INTO public.counters VALUES ('deliveries', 'hq,cancelled', 2, 1);
INSERT INTO public.counters VALUES ('deliveries', 'text,cancelled', 2, 1);
INSERT INTO public.counters VALUES ('deliveries', 'hq,skipped', 6, 1);
INSERT INTO public.counters VALUES ('deliveries', 'text,expired', 3, 1);
INSERT INTO public.counters VALUES ('repairs', 'expired', 3, 1);
INSERT INTO public.counters VALUES ('attempts', 'text,accepted', 0, 1);
INSERT INTO public.counters VALUES ('deliveries', 'text,sent', 0, 1);
INSERT INTO public.counters VALUES ('latency_bucket', 'text,6', 0, 1);
INSERT INTO public.counters VALUES ('latency_sum', 'text', 0, 0.668658971786499);
INSERT INTO public.counters VALUES ('deliveries', 'text,delivered', 1, 1);
INSERT INTO public.counters VALUES ('attempts', 'hq,accepted', 7, 1);
INSERT INTO public.counters VALUES ('deliveries', 'hq,delivered', 7, 1);
INSERT INTO public.counters VALUES ('latency_bucket', 'hq,3', 7, 1);
INSERT INTO public.counters VALUES ('latency_sum', 'hq', 7, 0.07267189025878906);
INSERT INTO public.counters VALUES ('deliveries', 'console,delivered', 3, 2);
INSERT INTO public.counters VALUES ('deliveries', 'email,skipped', 3, 1);
INSERT INTO public.counters VALUES ('attempts', 'slack,accepted', 1, 2);
INSERT INTO public.counters VALUES ('attempts', 'text,accepted', 1, 1);
INSERT INTO public.counters VALUES ('deliveries', 'slack,delivered', 1, 2);
INSERT INTO public.counters VALUES ('deliveries', 'text,sent', 1, 1);
INSERT INTO public.counters VALUES ('latency_bucket', 'slack,3', 1, 2);
INSERT INTO public.counters VALUES ('latency_bucket', 'text,3', 1, 1);
INSERT INTO public.counters VALUES ('latency_sum', 'slack', 1, 0.12297964096069336);
INSERT INTO public.counters VALUES ('latency_sum', 'text', 1, 0.06148982048034668);
INSERT INTO public.counters VALUES ('deliveries', 'text,delivered', 6, 1);
INSERT INTO public.counters VALUES ('attempts', 'text,refused', 1, 1);
INSERT INTO public.counters VALUES ('attempts', 'slack,retry', 4, 2);
INSERT INTO public.counters VALUES ('attempts', 'slack,retry', 3, 1);
INSERT INTO public.counters VALUES ('attempts', 'slack,retry', 1, 1);
INSERT INTO public.counters VALUES ('attempts', 'slack,retry', 2, 1);
INSERT INTO public.counters VALUES ('attempts', 'slack,retry', 5, 3);
INSERT INTO public.counters VALUES ('deliveries', 'slack,failed', 5, 1);
INSERT INTO public.counters VALUES ('attempts', 'hq,refused', 6, 1);
INSERT INTO public.counters VALUES ('deliveries', 'hq,failed', 6, 1);
INSERT INTO public.counters VALUES ('hq_failures', '', 6, 2);
INSERT INTO public.counters VALUES ('attempts', 'hq,accepted', 5, 1);
INSERT INTO public.counters VALUES ('deliveries', 'hq,delivered', 5, 1);
INSERT INTO public.counters VALUES ('latency_bucket', 'hq,7', 5, 1);
INSERT INTO public.counters VALUES ('latency_sum', 'hq', 5, 1.012800931930542);
INSERT INTO public.counters VALUES ('attempts', 'text,unknown', 7, 1);
INSERT INTO public.counters VALUES ('deliveries', 'text,failed', 1, 2);
INSERT INTO public.counters VALUES ('attempts', 'text,accepted', 6, 1);
INSERT INTO public.counters VALUES ('deliveries', 'text,sent', 6, 1);
INSERT INTO public.counters VALUES ('latency_bucket', 'text,3', 6, 1);
INSERT INTO public.counters VALUES ('latency_sum', 'text', 6, 0.05768990516662598);
INSERT INTO public.counters VALUES ('attempts', 'text,unknown', 1, 1);
INSERT INTO public.counters VALUES ('attempts', 'hq,unknown', 7, 1);
INSERT INTO public.counters VALUES ('attempts', 'hq,unknown', 0, 1);
INSERT INTO public.counters VALUES ('attempts', 'slack,blocked', 5, 1);
INSERT INTO public.counters VALUES ('attempts', 'slack,retry', 7, 1);
INSERT INTO public.counters VALUES ('attempts', 'text,retry', 4, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb090e70c7bec23e4d0b', 'ntc_0663eb090e709b96ccd1d656', 'acme', 'console', 'A note', 'unread note: Zoë''s <b> & 100% 🔔', 1798710980.667738, NULL, NULL, 'delivered', 1798710980.667738, 1798710980.667738, NULL, NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb090eef403915e4400d', 'ntc_0663eb090eef2bb80cdb70ff', 'acme', 'console', 'A note', 'read note', 1798710980.701625, NULL, NULL, 'delivered', 1798710980.701625, 1798710980.701625, NULL, NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb090fc57e79e32edc9b', 'ntc_0663eb090fc566001a7d3f93', 'acme', 'console', 'A note', 'note for tomorrow', 1798797380, NULL, NULL, 'delivered', 1798797380, 1798710980.75644, NULL, NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09102e5a0be59ac795', 'ntc_0663eb09102e4672deab9ab2', 'acme', 'console', 'A note', 'withdrawn note', 1798710980.783346, NULL, NULL, 'delivered', 1798710980.783346, 1798710980.783346, NULL, NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb091124cdd62e965544', 'ntc_0663eb091124b6ae7e836b94', 'acme', 'console', 'A note', 'replaced note', 1798710980.846385, NULL, NULL, 'delivered', 1798710980.846385, 1798710980.846385, NULL, NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0911e7ba8d1c222905', 'ntc_0663eb0911e79f560af75889', 'acme', 'console', 'A note', 'replacing note', 1798710980.89626, NULL, NULL, 'delivered', 1798710980.89626, 1798710980.89626, NULL, NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb091254ec71234295e3', 'ntc_0663eb091254dae0fb8750f2', 'acme', 'console', 'A note', 'note replaced tomorrow', 1798710980.92431, NULL, NULL, 'delivered', 1798710980.92431, 1798710980.92431, NULL, NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0912be1ebe8f9b02f6', 'ntc_0663eb0912be0571e80d36aa', 'acme', 'console', 'A note', 'note replacing tomorrow', 1798797380, NULL, NULL, 'delivered', 1798797380, 1798710980.95115, NULL, NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09132bc0bb9fb617c0', 'ntc_0663eb09132bacae07dd91b7', 'acme', 'hq', NULL, 'withdrawn post', 1798710980.979328, NULL, NULL, 'cancelled', 1798710980.979328, 1798710981.009401, 'withdrawn', NULL, 'hq/C0OPS', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 2);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09142eae5b32c7c1db', 'ntc_0663eb09142e8a1da0d86150', 'acme', 'text', NULL, 'superseded text', 1798710981.044584, NULL, NULL, 'cancelled', 1798710981.044584, 1798710981.077312, 'superseded', NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 2);
INSERT INTO public.deliveries VALUES ('dlv_0663eb091576f73c0a03191c', 'ntc_0663eb091576e255a49fc01f', 'acme', 'hq', NULL, 'skipped post', 1798710981.129621, NULL, NULL, 'skipped', 1798710981.129621, 1798710981.129621, 'no_mapping', NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb091510df7d1bab7b1a', 'ntc_0663eb091510cad24aceb49d', 'acme', 'text', NULL, 'expired text', 1798710981.103428, 1798710981.2034278, NULL, 'expired', 1798710981.103428, 1798710981.666257, 'expired', NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 2);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0914a4da959d7c4919', 'ntc_0663eb0914a4c77cde0fcf46', 'acme', 'text', NULL, 'delivered text', 1798710981.075829, NULL, NULL, 'delivered', 1798710981.075829, 1798710981.777, NULL, NULL, '', '+12025550143', 1, 'dlv_0663eb0914a4da959d7c4919.33ce316148', 1798710981.707799, 1798711001.707799, NULL, 0, 'SMa68c60cd1be8477fb2f2b7dbb1bfc403', NULL, 5);
INSERT INTO public.deliveries VALUES ('dlv_0663eb091ffb8f7d045811b5', 'ntc_0663eb091ffb7e3d31e91e0a', 'acme', 'hq', NULL, 'delivered post', 1798710981.818969, 4102444800, NULL, 'delivered', 1798710981.818969, 1798710981.891641, NULL, NULL, 'hq/C0OPS', 'C0OPS', 1, 'dlv_0663eb091ffb8f7d045811b5.4ddfd4b756', 1798710981.83134, 1798711001.83134, NULL, 0, '1798710981.860462', NULL, 3);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0921aee2e16e26d8d9', 'ntc_0663eb0921aecfe963b90f33', 'acme', 'console', 'Hello', 'several channels', 1798710981.930386, NULL, NULL, 'delivered', 1798710981.930386, 1798710981.930386, NULL, NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0921aef7d86ca0e20f', 'ntc_0663eb0921aecfe963b90f33', 'acme', 'email', 'Hello', 'several channels', 1798710981.930386, NULL, NULL, 'skipped', 1798710981.930386, 1798710981.930386, 'not_available', NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0921af1f0d6cf45277', 'ntc_0663eb0921aecfe963b90f33', 'acme', 'slack', NULL, '*Hello*
several channels', 1798710981.930386, NULL, NULL, 'delivered', 1798710981.930386, 1798710981.991876, NULL, NULL, '', 'DU0ANA', 1, 'dlv_0663eb0921af1f0d6cf45277.fd5e1996b6', 1798710981.944491, 1798711001.944491, NULL, 0, '1798710981.962299', NULL, 3);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0921af51690c53e44b', 'ntc_0663eb0921af4c55551ea602', 'acme', 'slack', NULL, '*Hello*
several channels', 1798710981.930386, NULL, NULL, 'delivered', 1798710981.930386, 1798710981.991876, NULL, NULL, '', 'C0GENERAL', 1, 'dlv_0663eb0921af51690c53e44b.e386dd0294', 1798710981.944491, 1798711001.944491, NULL, 0, '1798710981.960158', NULL, 3);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0921af00bd5eaab82c', 'ntc_0663eb0921aecfe963b90f33', 'acme', 'text', NULL, 'Hello
several channels', 1798710981.930386, NULL, NULL, 'delivered', 1798710981.930386, 1798710982.033866, NULL, NULL, '', '+12025550143', 1, 'dlv_0663eb0921af00bd5eaab82c.79f33541ca', 1798710981.96544, 1798711001.96544, NULL, 0, 'SM13078351ad634dfda239928544e89f79', NULL, 5);
INSERT INTO public.deliveries VALUES ('dlv_0663eb092417cdc16b8182d7', 'ntc_0663eb092417ba8897b71a21', 'acme', 'text', NULL, 'refused text', 1798710982.088334, NULL, NULL, 'failed', 1798710982.088334, 1798710982.105602, '21211', NULL, '', '+12025550143', 1, 'dlv_0663eb092417cdc16b8182d7.d8b3870f5a', 1798710982.098431, 1798711002.098431, NULL, 0, NULL, NULL, 3);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0925366c9fed789e4d', 'ntc_0663eb092536589e6ac06ff6', 'acme', 'slack', NULL, 'exhausted post', 1798710982.161652, NULL, NULL, 'failed', 1798710983.538259, 1798710983.570689, 'attempts_exhausted', NULL, '', 'C0GENERAL', 8, 'dlv_0663eb0925366c9fed789e4d.885613bb0c', 1798710983.547027, 1798711003.547027, NULL, 0, NULL, NULL, 17);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09450d03d478d3ee64', 'ntc_0663eb09450cef3760d3f00b', 'acme', 'hq', NULL, 'retried post', 1798710984.248211, NULL, NULL, 'failed', 1798710984.248211, 1798710984.316498, 'is_archived', NULL, 'hq/C0OPS', 'C0OPS', 1, 'dlv_0663eb09450d03d478d3ee64.156daca63b', 1798710984.269419, 1798711004.269419, NULL, 0, NULL, NULL, 3);
INSERT INTO public.deliveries VALUES ('dlv_0663eb094616fa39951c3f8a', 'ntc_0663eb09450cef3760d3f00b', 'acme', 'hq', NULL, 'retried post', 1798710984.316498, NULL, 'dlv_0663eb09450d03d478d3ee64', 'delivered', 1798710984.316498, 1798710985.329299, NULL, NULL, 'hq/C0OPS', 'C0OPS', 1, 'dlv_0663eb094616fa39951c3f8a.fd3d9980fa', 1798710985.291196, 1798711005.291196, NULL, 0, '1798710985.297702', 'key_0663eb08fc812589d6353d00', 3);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0956245acd08f3cc40', 'ntc_0663eb095624494a762d36c0', 'acme', 'text', NULL, 'resolved text', 1798710985.368356, NULL, NULL, 'failed', 1798710985.368356, 1798710985.42456, 'resolved_by_operator', NULL, '', '+12025550143', 1, 'dlv_0663eb0956245acd08f3cc40.0ac4c2f269', 1798710985.375782, 1798711005.375782, NULL, 0, NULL, 'key_0663eb08fc812589d6353d00', 4);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0981a6ef6000b7d7de', 'ntc_0663eb0981a6dd32c1ce4b88', 'acme', 'text', NULL, 'sent text', 1798710988.21981, NULL, NULL, 'sent', 1798710988.21981, 1798710988.2775, NULL, NULL, '', '+12025550143', 1, 'dlv_0663eb0981a6ef6000b7d7de.9ca002378d', 1798710988.236364, 1798711108.236364, 1798714588.2775, 0, 'SM66bdec5a66934ed9a007de34cf70b552', NULL, 3);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0983703b1db193eac6', 'ntc_0663eb09837021129268705f', 'acme', 'text', NULL, 'text in doubt', 1798710988.336704, NULL, NULL, 'ambiguous', 1798710988.336704, 1798710988.351024, 'connection_lost', NULL, '', '+12025550143', 1, 'dlv_0663eb0983703b1db193eac6.15d22792d8', 1798710988.346237, 1798711108.346237, 1798710988.351024, 0, NULL, NULL, 3);
INSERT INTO public.deliveries VALUES ('dlv_0663eb098470c36a1bced250', 'ntc_0663eb098470b0aed0660e57', 'acme', 'hq', NULL, 'post in doubt that arrived', 1798710988.402536, NULL, NULL, 'ambiguous', 1798710988.402536, 1798710988.450785, 'connection_lost', NULL, 'hq/C0OPS', 'C0OPS', 1, 'dlv_0663eb098470c36a1bced250.39ae1b8093', 1798710988.417474, 1798711108.417474, 1798710988.450785, 0, NULL, NULL, 3);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0985bbe5f5bfe78f8c', 'ntc_0663eb0985bbd24e4a49d502', 'acme', 'hq', NULL, 'post in doubt that was lost', 1798710988.487343, NULL, NULL, 'ambiguous', 1798710988.487343, 1798710988.504077, 'connection_lost', NULL, 'hq/C0DEV', 'C0DEV', 1, 'dlv_0663eb0985bbe5f5bfe78f8c.5befd8e3a6', 1798710988.498255, 1798711108.498255, 1798710988.504077, 0, NULL, NULL, 3);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0986993910d75c5f0e', 'ntc_0663eb09869927a2ae8e2ac9', 'initech', 'slack', NULL, 'held post', 1798710988.544002, NULL, NULL, 'queued', 1798710988.544002, 1798710988.56085, 'token_revoked', 'tkt_0663eb0986da72d6981c119d', '', 'C0GENERAL', 0, 'dlv_0663eb0986993910d75c5f0e.c6bdd2eb28', 1798710988.554954, 1798711108.554954, NULL, 0, NULL, NULL, 3);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09876b8551b0ec685d', 'ntc_0663eb09876b728b7d3a6386', 'umbrella', 'slack', NULL, 'post in a long back-off', 1798710988.597819, NULL, NULL, 'queued', 1798714588.609879, 1798710988.609879, 'ratelimited', 'tkt_0663eb09879a08b75be9b123', '', 'C0GENERAL', 1, 'dlv_0663eb09876b8551b0ec685d.ba2c8e3933', 1798710988.605913, 1798711108.605913, NULL, 0, NULL, NULL, 3);
INSERT INTO public.deliveries VALUES ('dlv_0663eb0988440a6cb7d155ed', 'ntc_0663eb098843f73bb30acda2', 'acme', 'text', NULL, 'text in a short back-off', 1798710988.653253, NULL, NULL, 'queued', 1798711109.1522455, 1798710988.668077, 'connection_refused', 'tkt_0663eb09887d92f4a22f9ee8', '', '+12025550143', 1, 'dlv_0663eb0988440a6cb7d155ed.d5a69b1f71', 1798710988.662139, 1798711108.662139, NULL, 0, NULL, NULL, 3);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09891d5577a5960656', 'ntc_0663eb09891d3a9da00c1382', 'acme', 'slack', NULL, 'post being sent', 1798710988.70856, NULL, NULL, 'sending', 1798710988.70856, 1798710988.719186, NULL, 'tkt_0663eb09891d59416e0e503d', '', 'C0GENERAL', 1, 'dlv_0663eb09891d5577a5960656.63070495e7', 1798710988.719186, 1798711108.719186, NULL, 0, NULL, NULL, 2);
INSERT INTO public.deliveries VALUES ('dlv_0663eb098b08f0960c88e64a', 'ntc_0663eb098b08da64863cc053', 'acme', 'hq', NULL, 'dispatched paced post', 1798710988.83468, NULL, NULL, 'queued', 1798710988.83468, 1798710988.83468, NULL, 'tkt_0663eb098b08f45fc0a7d3e4', 'hq/C0OPS', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb098a256da4272bdb70', 'ntc_0663eb098a255a3100507940', 'acme', 'text', NULL, 'text being sent', 1798710988.776435, NULL, NULL, 'sending', 1798710988.776435, 1798710988.785468, NULL, 'tkt_0663eb098a25719d6dd2ff49', '', '+12025550143', 1, 'dlv_0663eb098a256da4272bdb70.3c72d1aee0', 1798710988.785468, 1798711108.785468, NULL, 0, NULL, NULL, 2);
INSERT INTO public.deliveries VALUES ('dlv_0663eb098b7371a132f4ad05', 'ntc_0663eb098b735dc811a6d40c', 'acme', 'slack', NULL, 'dispatched unpaced post', 1798710988.861993, NULL, NULL, 'queued', 1798710988.861993, 1798710988.861993, NULL, 'tkt_0663eb098b7375cd2e5d7288', '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09dca3e217e69ee876', 'ntc_0663eb09dca3c1b4449ea5c7', 'acme', 'hq', NULL, 'first due paced post', 1798710994.181878, NULL, NULL, 'queued', 1798710994.181878, 1798710994.181878, NULL, 'tkt_0663eb09dca3e7f78e9a271e', 'hq/C0OPS', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09dd2a9b38a0bb8d71', 'ntc_0663eb09dd298a038df10ebd', 'acme', 'hq', NULL, 'second due paced post', 1798710994.216865, NULL, NULL, 'queued', 1798710994.216865, 1798710994.216865, NULL, 'tkt_0663eb09dd2aa0d8a6a421b0', 'hq/C0OPS', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09dd99784a4d6e3bfe', 'ntc_0663eb09dd9962050cc7ab8a', 'acme', 'slack', NULL, 'due unpaced post', 1798710994.245527, NULL, NULL, 'queued', 1798710994.245527, 1798710994.245527, NULL, 'tkt_0663eb09dd997cb1cecf00bf', '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09de07dde5fcf177b3', 'ntc_0663eb09de07c6206b0b5abd', 'acme', 'slack', NULL, 'due direct message', 1798710994.273691, NULL, NULL, 'queued', 1798710994.273691, 1798710994.273691, NULL, 'tkt_0663eb09de07e13336a1b7c4', '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09de7628d3f7b10127', 'ntc_0663eb09de76167bd0c7cf28', 'acme', 'text', NULL, 'due text', 1798710994.302194, NULL, NULL, 'queued', 1798710994.302194, 1798710994.302194, NULL, 'tkt_0663eb09de762cb63440c05b', '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09dee45545e7cbf5a5', 'ntc_0663eb09dee43f006ae0d139', 'acme', 'hq', NULL, 'post for five minutes on', 1798711294, NULL, NULL, 'queued', 1798711294, 1798710994.330382, NULL, 'tkt_0663eb09dee45934b42ad334', 'hq/C0OPS', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09df4f643c91cb5d21', 'ntc_0663eb09df4f4c6ebe291fe2', 'acme', 'hq', NULL, 'post for tomorrow', 1798797394, NULL, NULL, 'queued', 1798797394, 1798710994.357709, NULL, 'tkt_0663eb09df4f6940763111cd', 'hq/C0OPS', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09dfed4fe247418946', 'ntc_0663eb09dfed3c39fbc6dde9', 'acme', 'text', NULL, 'text for tomorrow', 1798797394, NULL, NULL, 'queued', 1798797394, 1798710994.398226, NULL, 'tkt_0663eb09dfed546718b3b6c4', '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.deliveries VALUES ('dlv_0663eb09e602c11bd2e2df00', 'ntc_0663eb09e602ae12ae2139c5', 'globex', 'slack', NULL, 'paused post', 1798710994.796904, NULL, NULL, 'queued', 1798710994.796904, 1798710994.796904, NULL, 'tkt_0663eb09e602c51a45d003f5', '', NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, NULL, 1);
INSERT INTO public.events VALUES ('dlv_0663eb090e70c7bec23e4d0b', 1, 'delivered', 1798710980.667738, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb090eef403915e4400d', 1, 'delivered', 1798710980.701625, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb090fc57e79e32edc9b', 1, 'delivered', 1798710980.75644, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09102e5a0be59ac795', 1, 'delivered', 1798710980.783346, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb091124cdd62e965544', 1, 'delivered', 1798710980.846385, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0911e7ba8d1c222905', 1, 'delivered', 1798710980.89626, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb091254ec71234295e3', 1, 'delivered', 1798710980.92431, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0912be1ebe8f9b02f6', 1, 'delivered', 1798710980.95115, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09132bc0bb9fb617c0', 1, 'queued', 1798710980.979328, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09132bc0bb9fb617c0', 2, 'cancelled', 1798710981.009401, 'withdrawn', NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09142eae5b32c7c1db', 1, 'queued', 1798710981.044584, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0914a4da959d7c4919', 1, 'queued', 1798710981.075829, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09142eae5b32c7c1db', 2, 'cancelled', 1798710981.077312, 'superseded', NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb091510df7d1bab7b1a', 1, 'queued', 1798710981.103428, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb091576f73c0a03191c', 1, 'skipped', 1798710981.129621, 'The room ''unmapped'' is not mapped in [channels.hq] rooms.', NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb091510df7d1bab7b1a', 2, 'expired', 1798710981.666257, 'expired', NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0914a4da959d7c4919', 2, 'sending', 1798710981.707799, 'Attempt 1', NULL, 'dlv_0663eb0914a4da959d7c4919.33ce316148', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0914a4da959d7c4919', 3, 'sent', 1798710981.744488, NULL, NULL, 'dlv_0663eb0914a4da959d7c4919.33ce316148', 'accepted');
INSERT INTO public.events VALUES ('dlv_0663eb0914a4da959d7c4919', 4, 'sent', 1798710981.769409, NULL, 'SMa68c60cd1be8477fb2f2b7dbb1bfc403:sent', NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0914a4da959d7c4919', 5, 'delivered', 1798710981.777, NULL, 'SMa68c60cd1be8477fb2f2b7dbb1bfc403:delivered', NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb091ffb8f7d045811b5', 1, 'queued', 1798710981.818969, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb091ffb8f7d045811b5', 2, 'sending', 1798710981.83134, 'Attempt 1', NULL, 'dlv_0663eb091ffb8f7d045811b5.4ddfd4b756', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb091ffb8f7d045811b5', 3, 'delivered', 1798710981.891641, NULL, NULL, 'dlv_0663eb091ffb8f7d045811b5.4ddfd4b756', 'accepted');
INSERT INTO public.events VALUES ('dlv_0663eb0921aee2e16e26d8d9', 1, 'delivered', 1798710981.930386, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0921aef7d86ca0e20f', 1, 'skipped', 1798710981.930386, 'E-mail waits for the e-mail milestone: this release has no adapter for it.', NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0921af00bd5eaab82c', 1, 'queued', 1798710981.930386, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0921af1f0d6cf45277', 1, 'queued', 1798710981.930386, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0921af51690c53e44b', 1, 'queued', 1798710981.930386, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0921af1f0d6cf45277', 2, 'sending', 1798710981.944491, 'Attempt 1', NULL, 'dlv_0663eb0921af1f0d6cf45277.fd5e1996b6', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0921af51690c53e44b', 2, 'sending', 1798710981.944491, 'Attempt 1', NULL, 'dlv_0663eb0921af51690c53e44b.e386dd0294', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0921af00bd5eaab82c', 2, 'sending', 1798710981.96544, 'Attempt 1', NULL, 'dlv_0663eb0921af00bd5eaab82c.79f33541ca', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0921af1f0d6cf45277', 3, 'delivered', 1798710981.991876, NULL, NULL, 'dlv_0663eb0921af1f0d6cf45277.fd5e1996b6', 'accepted');
INSERT INTO public.events VALUES ('dlv_0663eb0921af51690c53e44b', 3, 'delivered', 1798710981.991876, NULL, NULL, 'dlv_0663eb0921af51690c53e44b.e386dd0294', 'accepted');
INSERT INTO public.events VALUES ('dlv_0663eb0921af00bd5eaab82c', 3, 'sent', 1798710981.991876, NULL, NULL, 'dlv_0663eb0921af00bd5eaab82c.79f33541ca', 'accepted');
INSERT INTO public.events VALUES ('dlv_0663eb0921af00bd5eaab82c', 4, 'sent', 1798710982.021989, NULL, 'SM13078351ad634dfda239928544e89f79:sent', NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0921af00bd5eaab82c', 5, 'delivered', 1798710982.033866, NULL, 'SM13078351ad634dfda239928544e89f79:delivered', NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb092417cdc16b8182d7', 1, 'queued', 1798710982.088334, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb092417cdc16b8182d7', 2, 'sending', 1798710982.098431, 'Attempt 1', NULL, 'dlv_0663eb092417cdc16b8182d7.d8b3870f5a', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb092417cdc16b8182d7', 3, 'failed', 1798710982.105602, '21211', NULL, 'dlv_0663eb092417cdc16b8182d7.d8b3870f5a', 'refused');
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 1, 'queued', 1798710982.161652, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 2, 'sending', 1798710982.171894, 'Attempt 1', NULL, 'dlv_0663eb0925366c9fed789e4d.ff2cbe3de8', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 3, 'queued', 1798710982.176496, 'ratelimited', NULL, 'dlv_0663eb0925366c9fed789e4d.ff2cbe3de8', 'retry');
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 4, 'sending', 1798710982.233821, 'Attempt 2', NULL, 'dlv_0663eb0925366c9fed789e4d.f21f62dabc', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 5, 'queued', 1798710982.238128, 'ratelimited', NULL, 'dlv_0663eb0925366c9fed789e4d.f21f62dabc', 'retry');
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 6, 'sending', 1798710982.357277, 'Attempt 3', NULL, 'dlv_0663eb0925366c9fed789e4d.d05f0fe3be', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 7, 'queued', 1798710982.361202, 'ratelimited', NULL, 'dlv_0663eb0925366c9fed789e4d.d05f0fe3be', 'retry');
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 8, 'sending', 1798710982.606384, 'Attempt 4', NULL, 'dlv_0663eb0925366c9fed789e4d.34d3d1fb16', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 9, 'queued', 1798710982.619347, 'ratelimited', NULL, 'dlv_0663eb0925366c9fed789e4d.34d3d1fb16', 'retry');
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 10, 'sending', 1798710982.837131, 'Attempt 5', NULL, 'dlv_0663eb0925366c9fed789e4d.e37e3a72c3', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 11, 'queued', 1798710982.856375, 'ratelimited', NULL, 'dlv_0663eb0925366c9fed789e4d.e37e3a72c3', 'retry');
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 12, 'sending', 1798710983.079119, 'Attempt 6', NULL, 'dlv_0663eb0925366c9fed789e4d.7c9c87d5a1', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 13, 'queued', 1798710983.085123, 'ratelimited', NULL, 'dlv_0663eb0925366c9fed789e4d.7c9c87d5a1', 'retry');
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 14, 'sending', 1798710983.319923, 'Attempt 7', NULL, 'dlv_0663eb0925366c9fed789e4d.29998c4ee9', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 15, 'queued', 1798710983.324517, 'ratelimited', NULL, 'dlv_0663eb0925366c9fed789e4d.29998c4ee9', 'retry');
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 16, 'sending', 1798710983.547027, 'Attempt 8', NULL, 'dlv_0663eb0925366c9fed789e4d.885613bb0c', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0925366c9fed789e4d', 17, 'failed', 1798710983.551809, 'ratelimited', NULL, 'dlv_0663eb0925366c9fed789e4d.885613bb0c', 'retry');
INSERT INTO public.events VALUES ('dlv_0663eb09450d03d478d3ee64', 1, 'queued', 1798710984.248211, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09450d03d478d3ee64', 2, 'sending', 1798710984.269419, 'Attempt 1', NULL, 'dlv_0663eb09450d03d478d3ee64.156daca63b', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09450d03d478d3ee64', 3, 'failed', 1798710984.279452, 'is_archived', NULL, 'dlv_0663eb09450d03d478d3ee64.156daca63b', 'refused');
INSERT INTO public.events VALUES ('dlv_0663eb094616fa39951c3f8a', 1, 'queued', 1798710984.316498, 'A retry of dlv_0663eb09450d03d478d3ee64.', NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb094616fa39951c3f8a', 2, 'sending', 1798710985.291196, 'Attempt 1', NULL, 'dlv_0663eb094616fa39951c3f8a.fd3d9980fa', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb094616fa39951c3f8a', 3, 'delivered', 1798710985.329299, NULL, NULL, 'dlv_0663eb094616fa39951c3f8a.fd3d9980fa', 'accepted');
INSERT INTO public.events VALUES ('dlv_0663eb0956245acd08f3cc40', 1, 'queued', 1798710985.368356, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0956245acd08f3cc40', 2, 'sending', 1798710985.375782, 'Attempt 1', NULL, 'dlv_0663eb0956245acd08f3cc40.0ac4c2f269', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0956245acd08f3cc40', 3, 'ambiguous', 1798710985.38172, 'connection_lost', NULL, 'dlv_0663eb0956245acd08f3cc40.0ac4c2f269', 'unknown');
INSERT INTO public.events VALUES ('dlv_0663eb0956245acd08f3cc40', 4, 'failed', 1798710985.42456, 'Resolved by an operator.', NULL, 'dlv_0663eb0956245acd08f3cc40.0ac4c2f269', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0981a6ef6000b7d7de', 1, 'queued', 1798710988.21981, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0981a6ef6000b7d7de', 2, 'sending', 1798710988.236364, 'Attempt 1', NULL, 'dlv_0663eb0981a6ef6000b7d7de.9ca002378d', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0981a6ef6000b7d7de', 3, 'sent', 1798710988.2775, NULL, NULL, 'dlv_0663eb0981a6ef6000b7d7de.9ca002378d', 'accepted');
INSERT INTO public.events VALUES ('dlv_0663eb0983703b1db193eac6', 2, 'sending', 1798710988.346237, 'Attempt 1', NULL, 'dlv_0663eb0983703b1db193eac6.15d22792d8', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0983703b1db193eac6', 3, 'ambiguous', 1798710988.351024, 'connection_lost', NULL, 'dlv_0663eb0983703b1db193eac6.15d22792d8', 'unknown');
INSERT INTO public.events VALUES ('dlv_0663eb098470c36a1bced250', 2, 'sending', 1798710988.417474, 'Attempt 1', NULL, 'dlv_0663eb098470c36a1bced250.39ae1b8093', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb098470c36a1bced250', 3, 'ambiguous', 1798710988.450785, 'connection_lost', NULL, 'dlv_0663eb098470c36a1bced250.39ae1b8093', 'unknown');
INSERT INTO public.events VALUES ('dlv_0663eb0985bbe5f5bfe78f8c', 2, 'sending', 1798710988.498255, 'Attempt 1', NULL, 'dlv_0663eb0985bbe5f5bfe78f8c.5befd8e3a6', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0985bbe5f5bfe78f8c', 3, 'ambiguous', 1798710988.504077, 'connection_lost', NULL, 'dlv_0663eb0985bbe5f5bfe78f8c.5befd8e3a6', 'unknown');
INSERT INTO public.events VALUES ('dlv_0663eb0986993910d75c5f0e', 2, 'sending', 1798710988.554954, 'Attempt 1', NULL, 'dlv_0663eb0986993910d75c5f0e.c6bdd2eb28', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0986993910d75c5f0e', 3, 'queued', 1798710988.56085, 'token_revoked', NULL, 'dlv_0663eb0986993910d75c5f0e.c6bdd2eb28', 'blocked');
INSERT INTO public.events VALUES ('dlv_0663eb09876b8551b0ec685d', 2, 'sending', 1798710988.605913, 'Attempt 1', NULL, 'dlv_0663eb09876b8551b0ec685d.ba2c8e3933', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09876b8551b0ec685d', 3, 'queued', 1798710988.609879, 'ratelimited', NULL, 'dlv_0663eb09876b8551b0ec685d.ba2c8e3933', 'retry');
INSERT INTO public.events VALUES ('dlv_0663eb0988440a6cb7d155ed', 3, 'queued', 1798710988.668077, 'connection_refused', NULL, 'dlv_0663eb0988440a6cb7d155ed.d5a69b1f71', 'retry');
INSERT INTO public.events VALUES ('dlv_0663eb09891d5577a5960656', 2, 'sending', 1798710988.719186, 'Attempt 1', NULL, 'dlv_0663eb09891d5577a5960656.63070495e7', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0983703b1db193eac6', 1, 'queued', 1798710988.336704, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb098470c36a1bced250', 1, 'queued', 1798710988.402536, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0985bbe5f5bfe78f8c', 1, 'queued', 1798710988.487343, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0986993910d75c5f0e', 1, 'queued', 1798710988.544002, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09876b8551b0ec685d', 1, 'queued', 1798710988.597819, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0988440a6cb7d155ed', 1, 'queued', 1798710988.653253, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb0988440a6cb7d155ed', 2, 'sending', 1798710988.662139, 'Attempt 1', NULL, 'dlv_0663eb0988440a6cb7d155ed.d5a69b1f71', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09891d5577a5960656', 1, 'queued', 1798710988.70856, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb098a256da4272bdb70', 1, 'queued', 1798710988.776435, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb098a256da4272bdb70', 2, 'sending', 1798710988.785468, 'Attempt 1', NULL, 'dlv_0663eb098a256da4272bdb70.3c72d1aee0', NULL);
INSERT INTO public.events VALUES ('dlv_0663eb098b08f0960c88e64a', 1, 'queued', 1798710988.83468, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb098b7371a132f4ad05', 1, 'queued', 1798710988.861993, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09dca3e217e69ee876', 1, 'queued', 1798710994.181878, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09dd2a9b38a0bb8d71', 1, 'queued', 1798710994.216865, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09dd99784a4d6e3bfe', 1, 'queued', 1798710994.245527, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09de07dde5fcf177b3', 1, 'queued', 1798710994.273691, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09de7628d3f7b10127', 1, 'queued', 1798710994.302194, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09dee45545e7cbf5a5', 1, 'queued', 1798710994.330382, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09df4f643c91cb5d21', 1, 'queued', 1798710994.357709, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09dfed4fe247418946', 1, 'queued', 1798710994.398226, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES ('dlv_0663eb09e602c11bd2e2df00', 1, 'queued', 1798710994.796904, NULL, NULL, NULL, NULL);
INSERT INTO public.marks VALUES ('skip:hq:no_mapping', 1798710981.132088);
INSERT INTO public.marks VALUES ('hq_failure', 1798710984.281482);
INSERT INTO public.marks VALUES ('worker:vm:22638', 1798710988.155864);
INSERT INTO public.marks VALUES ('sweep', 1798710988.189095);
INSERT INTO public.notices VALUES ('ntc_0663eb090e709b96ccd1d656', 'req_0663eb090e6ae02258c104e7', 'acme', 'person', 'ana', NULL, NULL, NULL, '{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivered', 1798710980.667738, true, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb090eef2bb80cdb70ff', 'req_0663eb090eee174ae5bc4ec1', 'acme', 'person', 'ana', NULL, NULL, NULL, '{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivered', 1798710980.701625, true, 1798710980.729069, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb090fc566001a7d3f93', 'req_0663eb090fc43a48e8242802', 'acme', 'person', 'ana', NULL, NULL, NULL, '{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivered', 1798797380, true, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09102e4672deab9ab2', 'req_0663eb09102d4b0a00e6d6c8', 'acme', 'person', 'ana', NULL, NULL, NULL, '{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'withdrawn', 1798710980.783346, true, NULL, 1798710980.820134);
INSERT INTO public.notices VALUES ('ntc_0663eb0911e79f560af75889', 'req_0663eb0911e68c47b7fd96cd', 'acme', 'person', 'ana', NULL, NULL, '154fe93c62cf457bdf0c3b230b7aad33', '{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivered', 1798710980.89626, true, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb091124b6ae7e836b94', 'req_0663eb091123b119a4e8b66a', 'acme', 'person', 'ana', NULL, NULL, '154fe93c62cf457bdf0c3b230b7aad33', '{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'superseded', 1798710980.846385, true, NULL, 1798710980.897832);
INSERT INTO public.notices VALUES ('ntc_0663eb0912be0571e80d36aa', 'req_0663eb0912bccfbb015817a9', 'acme', 'person', 'ana', NULL, NULL, 'c3533cf7146c5dc64c4ca632b7ca70f4', '{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivered', 1798797380, true, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb091254dae0fb8750f2', 'req_0663eb09125400cca30d359f', 'acme', 'person', 'ana', NULL, NULL, 'c3533cf7146c5dc64c4ca632b7ca70f4', '{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'superseded', 1798710980.92431, true, NULL, 1798710980.952569);
INSERT INTO public.notices VALUES ('ntc_0663eb09132bacae07dd91b7', 'req_0663eb09132ad82656302e7c', 'acme', 'room', 'ops', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}', 'withdrawn', 1798710980.979328, false, NULL, 1798710981.009401);
INSERT INTO public.notices VALUES ('ntc_0663eb09142e8a1da0d86150', 'req_0663eb09142c804ff1e8ffc1', 'acme', 'person', 'ana', '+12025550143', 'U0ANA', '1e5648999210b17125fe9ce35b937737', '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'superseded', 1798710981.044584, false, NULL, 1798710981.077312);
INSERT INTO public.notices VALUES ('ntc_0663eb091576e255a49fc01f', 'req_0663eb091575ebede7e8d050', 'acme', 'room', 'unmapped', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["skipped","no_mapping","The room ''unmapped'' is not mapped in [channels.hq] rooms."]}', 'no_channel', 1798710981.129621, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb091510cad24aceb49d', 'req_0663eb09150fc3df35495fee', 'acme', 'person', 'ana', '+12025550143', 'U0ANA', NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'no_channel', 1798710981.103428, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb091ffb7e3d31e91e0a', 'req_0663eb091ffab13302c26d2b', 'acme', 'room', 'ops', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}', 'delivered', 1798710981.818969, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb0914a4c77cde0fcf46', 'req_0663eb0914a3e42708b79e53', 'acme', 'person', 'ana', '+12025550143', 'U0ANA', '1e5648999210b17125fe9ce35b937737', '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivered', 1798710981.075829, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb0921aecfe963b90f33', 'req_0663eb0921adf2737b5581b8', 'acme', 'person', 'ben', '+12025550143', 'U0ANA', NULL, '{"console":["selected",null,null],"email":["skipped","not_available","E-mail waits for the e-mail milestone: this release has no adapter for it."],"text":["selected",null,null],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivered', 1798710981.930386, true, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb0921af4c55551ea602', 'req_0663eb0921adf2737b5581b8', 'acme', 'room', 'general', NULL, NULL, NULL, '{"console":["unsupported","not_applicable","It reaches people only."],"email":["unsupported","not_applicable","It reaches people only."],"text":["unsupported","not_applicable","It reaches people only."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivered', 1798710981.930386, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb092417ba8897b71a21', 'req_0663eb092416e02f29b7565b', 'acme', 'person', 'ana', '+12025550143', 'U0ANA', NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'failed', 1798710982.088334, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb092536589e6ac06ff6', 'req_0663eb09253551f9c967c78a', 'acme', 'room', 'general', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'failed', 1798710982.161652, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09450cef3760d3f00b', 'req_0663eb09450bec0969e6ecce', 'acme', 'room', 'ops', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}', 'delivered', 1798710984.248211, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb095624494a762d36c0', 'req_0663eb0956237bb6facb30dd', 'acme', 'person', 'ana', '+12025550143', 'U0ANA', NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'failed', 1798710985.368356, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb0981a6dd32c1ce4b88', 'req_0663eb0981a5facea22b8412', 'acme', 'person', 'ana', '+12025550143', 'U0ANA', NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivered', 1798710988.21981, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09837021129268705f', 'req_0663eb09836f06ad470e9547', 'acme', 'person', 'ana', '+12025550143', 'U0ANA', NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivering', 1798710988.336704, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb098470b0aed0660e57', 'req_0663eb09846fbdf56c0819bb', 'acme', 'room', 'ops', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}', 'delivering', 1798710988.402536, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb0985bbd24e4a49d502', 'req_0663eb0985bb013dfd032a8f', 'acme', 'room', 'dev', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}', 'delivering', 1798710988.487343, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09869927a2ae8e2ac9', 'req_0663eb09869852a08e118678', 'initech', 'room', 'general', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivering', 1798710988.544002, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09876b728b7d3a6386', 'req_0663eb09876a93a6efd4d0df', 'umbrella', 'room', 'general', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivering', 1798710988.597819, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb098843f73bb30acda2', 'req_0663eb0988431a8b88d98380', 'acme', 'person', 'ana', '+12025550143', 'U0ANA', NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivering', 1798710988.653253, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09891d3a9da00c1382', 'req_0663eb09891b1f82be29309e', 'acme', 'room', 'general', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivering', 1798710988.70856, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb098a255a3100507940', 'req_0663eb098a244bca5ce2df2c', 'acme', 'person', 'ana', '+12025550143', 'U0ANA', NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'delivering', 1798710988.776435, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb098b08da64863cc053', 'req_0663eb098b07e6ec51facb3f', 'acme', 'room', 'ops', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}', 'routed', 1798710988.83468, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb098b735dc811a6d40c', 'req_0663eb098b72803a7f97a742', 'acme', 'room', 'general', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'routed', 1798710988.861993, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09dca3c1b4449ea5c7', 'req_0663eb09dc9fe1bc731c74f6', 'acme', 'room', 'ops', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}', 'routed', 1798710994.181878, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09dd298a038df10ebd', 'req_0663eb09dd281d31559120a4', 'acme', 'room', 'ops', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}', 'routed', 1798710994.216865, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09dd9962050cc7ab8a', 'req_0663eb09dd981b0d854b1288', 'acme', 'room', 'general', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'routed', 1798710994.245527, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09de07c6206b0b5abd', 'req_0663eb09de068a232ccf61f9', 'acme', 'person', 'ana', '+12025550143', 'U0ANA', NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'routed', 1798710994.273691, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09de76167bd0c7cf28', 'req_0663eb09de75475c4a5dc284', 'acme', 'person', 'ana', '+12025550143', 'U0ANA', NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'routed', 1798710994.302194, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09dee43f006ae0d139', 'req_0663eb09dee369637210761e', 'acme', 'room', 'ops', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}', 'routed', 1798711294, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09df4f4c6ebe291fe2', 'req_0663eb09df4e40377f788cfb', 'acme', 'room', 'ops', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}', 'routed', 1798797394, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09dfed3c39fbc6dde9', 'req_0663eb09dfec67f8e6c7958d', 'acme', 'person', 'ana', '+12025550143', 'U0ANA', NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'routed', 1798797394, false, NULL, NULL);
INSERT INTO public.notices VALUES ('ntc_0663eb09e602ae12ae2139c5', 'req_0663eb09e601ca23dd9ac907', 'globex', 'room', 'general', NULL, NULL, NULL, '{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}', 'routed', 1798710994.796904, false, NULL, NULL);
INSERT INTO public.pauses VALUES ('globex', '', 'operator', 1798710994.709141);
INSERT INTO public.requests VALUES ('req_0663eb090e6ae02258c104e7', 'acme', 'note', 'unread note', 'ac25eab73b044a3950ebbf8245195ccdbcb0b91359305b19d6365c639a13d8a1', NULL, 1798710980.667738);
INSERT INTO public.requests VALUES ('req_0663eb090eee174ae5bc4ec1', 'acme', 'note', 'read note', '8db349be3c0eb261ffaedcb9fcefb39f6509a6ba343accb98bb10ee328d5db98', NULL, 1798710980.701625);
INSERT INTO public.requests VALUES ('req_0663eb090fc43a48e8242802', 'acme', 'note', 'note for tomorrow', 'f65efdfdc75983a3a63fba7d52e01011fd286beb0f41620e7bbf25dd298f121b', NULL, 1798710980.75644);
INSERT INTO public.requests VALUES ('req_0663eb09102d4b0a00e6d6c8', 'acme', 'note', 'withdrawn note', 'aeb2165d10ae49270efee358956a1efc31d9d86323502a6a870ce57338a6c4fa', NULL, 1798710980.783346);
INSERT INTO public.requests VALUES ('req_0663eb091123b119a4e8b66a', 'acme', 'note', 'replaced note', '2c11a0b80a145169ed75064cd577002481c969537e509dd986d9a89d871cc45d', 'export', 1798710980.846385);
INSERT INTO public.requests VALUES ('req_0663eb0911e68c47b7fd96cd', 'acme', 'note', 'replacing note', '526971fda49a2af48004cbea50cf6e78f220a6de96095d6279080ef4b5bccbe0', 'export', 1798710980.89626);
INSERT INTO public.requests VALUES ('req_0663eb09125400cca30d359f', 'acme', 'note', 'note replaced tomorrow', '4dc50cf012a74557202e2d63089b0f87a47643ecef0c854bf6a3dd6d0d4a2fb0', 'invoice', 1798710980.92431);
INSERT INTO public.requests VALUES ('req_0663eb0912bccfbb015817a9', 'acme', 'note', 'note replacing tomorrow', '2e41c6108acc954eb558dac2f5fc384fd94d4992d9cf12e3321000340682f43e', 'invoice', 1798710980.95115);
INSERT INTO public.requests VALUES ('req_0663eb09132ad82656302e7c', 'acme', 'alert', 'withdrawn post', '4d959663f5374bbf88cfccff94d2566fd7ad949254a736ac29e7fe7002e8fd47', NULL, 1798710980.979328);
INSERT INTO public.requests VALUES ('req_0663eb09142c804ff1e8ffc1', 'acme', 'sms', 'superseded text', 'ac6a6ef74a30cab764f912664beb4fa9caeeecdf2ce3a61c33ecea7e6faa5ffe', 'stock', 1798710981.044584);
INSERT INTO public.requests VALUES ('req_0663eb0914a3e42708b79e53', 'acme', 'sms', 'delivered text', 'f8001d9cb3c862db429915136588321549fc3700be3980564d073dc2094f8675', 'stock', 1798710981.075829);
INSERT INTO public.requests VALUES ('req_0663eb09150fc3df35495fee', 'acme', 'code', 'expired text', 'dd0150cf53c6d5cb75c6c6dd6044abdd158fe3c9ba396d81d89d3fd4f18e158a', NULL, 1798710981.103428);
INSERT INTO public.requests VALUES ('req_0663eb091575ebede7e8d050', 'acme', 'alert', 'skipped post', '06a792b50fe991992ce2c816250d76cdb7df97d0ad2617ec8bf9ee1d0fac7ee5', NULL, 1798710981.129621);
INSERT INTO public.requests VALUES ('req_0663eb091ffab13302c26d2b', 'acme', 'alert', 'delivered post', '6dceafda91812d2ab79afb43f2fcc9c0601f01ab832d57ae50b202cfd5ebe80b', NULL, 1798710981.818969);
INSERT INTO public.requests VALUES ('req_0663eb0921adf2737b5581b8', 'acme', 'personal', 'several channels', '2516460bef8b8a12991db221ad2e7b1f2f14f8c1c745fe5ea781d78b242d48c8', NULL, 1798710981.930386);
INSERT INTO public.requests VALUES ('req_0663eb092416e02f29b7565b', 'acme', 'sms', 'refused text', 'd5b7ce97515b9ff7ff454637567fa69d82b7dd6354dd1cc5d0b64be35d2bd17c', NULL, 1798710982.088334);
INSERT INTO public.requests VALUES ('req_0663eb09253551f9c967c78a', 'acme', 'chat', 'exhausted post', '471c80e3f541e6e90ff81f26d8c06b93f6b04d8bc757b1b41c091cd406584caf', NULL, 1798710982.161652);
INSERT INTO public.requests VALUES ('req_0663eb09450bec0969e6ecce', 'acme', 'alert', 'retried post', '9d9c9ba5d5adffddaed159be6732532ad426b8ea62961e005eaaa85f7cd0c729', NULL, 1798710984.248211);
INSERT INTO public.requests VALUES ('req_0663eb0956237bb6facb30dd', 'acme', 'sms', 'resolved text', 'b2dc01e0c4f5676b9f080cf6bc3ae65f815b5ce28aeb5f246c2de096e3029656', NULL, 1798710985.368356);
INSERT INTO public.requests VALUES ('req_0663eb0981a5facea22b8412', 'acme', 'sms', 'sent text', 'a60fb1c3bcc75eb8ccae772aae52a5eac0e343343d4b27509da6655cc33160da', NULL, 1798710988.21981);
INSERT INTO public.requests VALUES ('req_0663eb09836f06ad470e9547', 'acme', 'sms', 'text in doubt', '2c2d094335fafc1921dd5a7a2133ab95e4ffd06c12636ea3dd71985658217ed5', NULL, 1798710988.336704);
INSERT INTO public.requests VALUES ('req_0663eb09846fbdf56c0819bb', 'acme', 'alert', 'post in doubt that arrived', '7fa348f03baa35fe505dbf5364b8db2e925375fa8deae54f4a752de22b742596', NULL, 1798710988.402536);
INSERT INTO public.requests VALUES ('req_0663eb0985bb013dfd032a8f', 'acme', 'alert', 'post in doubt that was lost', '605cf773e9cd46beaef6a05b028dd474290e1c065333393a84062989675a0954', NULL, 1798710988.487343);
INSERT INTO public.requests VALUES ('req_0663eb09869852a08e118678', 'initech', 'chat', 'held post', '2af227cbb0bd94e52d63316ce922ca5e867ff665142dbb60525451e45fd3b891', NULL, 1798710988.544002);
INSERT INTO public.requests VALUES ('req_0663eb09876a93a6efd4d0df', 'umbrella', 'chat', 'post in a long back-off', '2e333f1971f084518489dbbcfb92cb456b2e6ab37cb4a9081a92e9cc8ce4d35b', NULL, 1798710988.597819);
INSERT INTO public.requests VALUES ('req_0663eb0988431a8b88d98380', 'acme', 'sms', 'text in a short back-off', '802157d7bb354ad93b18ff878397d734e9bd34451b7796218bab4ba1b07a1400', NULL, 1798710988.653253);
INSERT INTO public.requests VALUES ('req_0663eb09891b1f82be29309e', 'acme', 'chat', 'post being sent', 'd62da44da1246270b94925b31aedd45da829fd4c38d48442643f6508fd77dc9e', NULL, 1798710988.70856);
INSERT INTO public.requests VALUES ('req_0663eb098a244bca5ce2df2c', 'acme', 'sms', 'text being sent', '411f70fa8e1af7ad67a298992a3e6966b756fc3cf39670426370f247f2201c40', NULL, 1798710988.776435);
INSERT INTO public.requests VALUES ('req_0663eb098b07e6ec51facb3f', 'acme', 'alert', 'dispatched paced post', '5d92d576284630a1215dc5063d26367473150f6287402e1fc8eadeb06ea9b3e2', NULL, 1798710988.83468);
INSERT INTO public.requests VALUES ('req_0663eb098b72803a7f97a742', 'acme', 'chat', 'dispatched unpaced post', '665f912e7a5ba1bdbc45bc3e930d21c95049c9f23042cd6825a33584a12a763a', NULL, 1798710988.861993);
INSERT INTO public.requests VALUES ('req_0663eb09dc9fe1bc731c74f6', 'acme', 'alert', 'first due paced post', '81626e93ea27c27b6433d3aa887732ade085fb9d34b9a14598cbbe151198d2a3', NULL, 1798710994.181878);
INSERT INTO public.requests VALUES ('req_0663eb09dd281d31559120a4', 'acme', 'alert', 'second due paced post', 'b2b0e2699c7eb62a93d99ed9af88c59a86e5ea236de591f9124f487f35fca5b3', NULL, 1798710994.216865);
INSERT INTO public.requests VALUES ('req_0663eb09dd981b0d854b1288', 'acme', 'chat', 'due unpaced post', '54d895c16c850eec11b126549bf20476fbe4759a736cc87ad83c8522e8fe78b2', NULL, 1798710994.245527);
INSERT INTO public.requests VALUES ('req_0663eb09de068a232ccf61f9', 'acme', 'chat', 'due direct message', 'f03c8c70e9cb2632565f3f0742904d98985719b45906aef5869e93f8d5b867a2', NULL, 1798710994.273691);
INSERT INTO public.requests VALUES ('req_0663eb09de75475c4a5dc284', 'acme', 'sms', 'due text', 'c295d1fc90d1dcca33ad3437626cfcbbd2e36b59022dd2a116631cc6cb8bfc09', NULL, 1798710994.302194);
INSERT INTO public.requests VALUES ('req_0663eb09dee369637210761e', 'acme', 'alert', 'post for five minutes on', '9c41d984a4f8ff7f5c9757c74e470935f4dcb1cef0aa9d4257324d2c85992c7c', NULL, 1798710994.330382);
INSERT INTO public.requests VALUES ('req_0663eb09df4e40377f788cfb', 'acme', 'alert', 'post for tomorrow', '84e3ed11ab85d7e75b82fb3ba353e7186b5f61460cb88c3c90a75cc0283f3d3a', NULL, 1798710994.357709);
INSERT INTO public.requests VALUES ('req_0663eb09dfec67f8e6c7958d', 'acme', 'sms', 'text for tomorrow', 'fbac42b5ef5c27b82444672f492b3051695f0448d453ea652819883681b28290', NULL, 1798710994.398226);
INSERT INTO public.requests VALUES ('req_0663eb09e601ca23dd9ac907', 'globex', 'chat', 'paused post', '92152f861939f811c27231525d855d4879edbc580f33a281d1fc04a019155898', NULL, 1798710994.796904);
INSERT INTO public.schema_migration VALUES (1, '0001_initial', '2026-12-31 09:56:18.668575');
INSERT INTO public.slack_workspaces VALUES ('acme', 'fd2PQBz1DIb7IrAcIgPIxnbtMnUaUjiHVERDaoAowCROStDSyA==', '{"general": "C0GENERAL"}');
INSERT INTO public.slack_workspaces VALUES ('globex', 'GCYt4lshCLm2BdgUAfHHTzH/aiKbTizzO/P1WEsQgeq2F2W9EZwy', '{"general": "C0GENERAL"}');
INSERT INTO public.slack_workspaces VALUES ('initech', 'CAOLEwiIrxL61WUmLYSy9IvWsQcDNXYT/IN6w1hByUcNJWDm9gMJJw==', '{"general": "C0GENERAL"}');
INSERT INTO public.slack_workspaces VALUES ('umbrella', 'R9siZJto9I4U5meTLjNAQi0yvABplyom8P3r62sTW7+9ZZbHb5xiwUY=', '{"general": "C0GENERAL"}');
INSERT INTO public.turns VALUES ('hq/C0DEV', 'chat', 'tkt_0663eb0985bbe8eb8bc8c4bb', 1, 1798710989.504077);
INSERT INTO public.turns VALUES ('hq/C0OPS', 'chat', 'tkt_0663eb098b08f45fc0a7d3e4', 1, NULL);
INSERT INTO public.work VALUES ('tkt_0663eb0986da72d6981c119d', 'dlv_0663eb0986993910d75c5f0e', 'initech', 'chat', 'slack:free:initech', '', 1798710988.544002, true);
INSERT INTO public.work VALUES ('tkt_0663eb09879a08b75be9b123', 'dlv_0663eb09876b8551b0ec685d', 'umbrella', 'chat', 'slack:free:umbrella', '', 1798714588.609879, false);
INSERT INTO public.work VALUES ('tkt_0663eb09887d92f4a22f9ee8', 'dlv_0663eb0988440a6cb7d155ed', 'acme', 'text', 'text:free:acme', '', 1798711109.1522455, false);
INSERT INTO public.work VALUES ('tkt_0663eb09dca3e7f78e9a271e', 'dlv_0663eb09dca3e217e69ee876', 'acme', 'chat', 'hq:paced:', 'hq/C0OPS', 1798710994.181878, true);
INSERT INTO public.work VALUES ('tkt_0663eb09dd2aa0d8a6a421b0', 'dlv_0663eb09dd2a9b38a0bb8d71', 'acme', 'chat', 'hq:paced:', 'hq/C0OPS', 1798710994.216865, true);
INSERT INTO public.work VALUES ('tkt_0663eb09dd997cb1cecf00bf', 'dlv_0663eb09dd99784a4d6e3bfe', 'acme', 'chat', 'slack:free:acme', '', 1798710994.245527, true);
INSERT INTO public.work VALUES ('tkt_0663eb09de07e13336a1b7c4', 'dlv_0663eb09de07dde5fcf177b3', 'acme', 'chat', 'slack:free:acme', '', 1798710994.273691, true);
INSERT INTO public.work VALUES ('tkt_0663eb09de762cb63440c05b', 'dlv_0663eb09de7628d3f7b10127', 'acme', 'text', 'text:free:acme', '', 1798710994.302194, true);
INSERT INTO public.work VALUES ('tkt_0663eb09dee45934b42ad334', 'dlv_0663eb09dee45545e7cbf5a5', 'acme', 'chat', 'hq:paced:', 'hq/C0OPS', 1798711294, false);
INSERT INTO public.work VALUES ('tkt_0663eb09df4f6940763111cd', 'dlv_0663eb09df4f643c91cb5d21', 'acme', 'chat', 'hq:paced:', 'hq/C0OPS', 1798797394, false);
INSERT INTO public.work VALUES ('tkt_0663eb09dfed546718b3b6c4', 'dlv_0663eb09dfed4fe247418946', 'acme', 'text', 'text:free:acme', '', 1798797394, false);
INSERT INTO public.work VALUES ('tkt_0663eb09e602c51a45d003f5', 'dlv_0663eb09e602c11bd2e2df00', 'globex', 'chat', 'slack:free:globex', '', 1798710994.796904, true);
SELECT pg_catalog.setval('public.schema_migration_id_seq', 33, true);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.connections
    ADD CONSTRAINT connections_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.counters
    ADD CONSTRAINT counters_pkey PRIMARY KEY (name, labels, shard);
ALTER TABLE ONLY public.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (delivery_id, number);
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.notices
    ADD CONSTRAINT notices_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (tenant, channel);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.schema_migration
    ADD CONSTRAINT schema_migration_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.slack_workspaces
    ADD CONSTRAINT slack_workspaces_pkey PRIMARY KEY (tenant);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (lane);
ALTER TABLE ONLY public.work
    ADD CONSTRAINT work_pkey PRIMARY KEY (id);
CREATE INDEX deliveries_channel ON public.deliveries USING btree (channel, id);
CREATE INDEX deliveries_check ON public.deliveries USING btree (status, check_at) WHERE (check_at IS NOT NULL);
CREATE INDEX deliveries_expiry ON public.deliveries USING btree (expires_at) WHERE ((status = 'queued'::text) AND (expires_at IS NOT NULL));
CREATE INDEX deliveries_last_ticket ON public.deliveries USING btree (status, ticket) WHERE ((status = 'failed'::text) AND (ticket IS NOT NULL));
CREATE INDEX deliveries_notice ON public.deliveries USING btree (notice_id);
CREATE INDEX deliveries_reason ON public.deliveries USING btree (reason, id) WHERE (reason IS NOT NULL);
CREATE INDEX deliveries_reference ON public.deliveries USING btree (reference) WHERE (reference IS NOT NULL);
CREATE UNIQUE INDEX deliveries_retry ON public.deliveries USING btree (retry_of) WHERE (retry_of IS NOT NULL);
CREATE INDEX deliveries_status ON public.deliveries USING btree (status, id);
CREATE INDEX deliveries_tenant ON public.deliveries USING btree (tenant, id);
CREATE INDEX notices_inbox ON public.notices USING btree (tenant, name, due_at, id) WHERE in_inbox;
CREATE INDEX notices_recipient ON public.notices USING btree (name, kind, id);
CREATE INDEX notices_request ON public.notices USING btree (request_id);
CREATE INDEX notices_topic ON public.notices USING btree (topic_key) WHERE ((topic_key IS NOT NULL) AND (closed_at IS NULL));
CREATE INDEX requests_age ON public.requests USING btree (created_at);
CREATE UNIQUE INDEX requests_key ON public.requests USING btree (key, tenant) WHERE (key IS NOT NULL);
CREATE UNIQUE INDEX schema_migration_name ON public.schema_migration USING btree (name);
CREATE INDEX turns_ending ON public.turns USING btree (queue, free_at) WHERE (free_at IS NOT NULL);
CREATE INDEX work_ready ON public.work USING btree (queue, flow, lane, due_at, delivery_id) WHERE ready;
CREATE INDEX work_waiting ON public.work USING btree (queue, due_at, delivery_id) WHERE (NOT ready);
CREATE TRIGGER final_status AFTER UPDATE OF status ON public.deliveries FOR EACH ROW WHEN (((old.status = ANY (ARRAY['delivered'::text, 'failed'::text, 'skipped'::text, 'cancelled'::text, 'expired'::text])) AND (new.status <> old.status))) EXECUTE FUNCTION public.refuse('a final status cannot change');
CREATE TRIGGER work_travels BEFORE INSERT OR UPDATE OF delivery_id ON public.work FOR EACH ROW EXECUTE FUNCTION public.check_work();
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_notice_id_fkey FOREIGN KEY (notice_id) REFERENCES public.notices(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_delivery_id_fkey FOREIGN KEY (delivery_id) REFERENCES public.deliveries(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.notices
    ADD CONSTRAINT notices_request_id_fkey FOREIGN KEY (request_id) REFERENCES public.requests(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_key_id_fkey FOREIGN KEY (key_id) REFERENCES public.api_keys(id) ON DELETE CASCADE;
