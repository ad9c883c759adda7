-- Credence runs this the first time that it writes to a database. The role that does so owns it.
CREATE SCHEMA IF NOT EXISTS credence;

CREATE TABLE credence.ledgers (
    ledger text COLLATE "C" PRIMARY KEY,
    created timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE credence.events (
    ledger text COLLATE "C",
    position bigint,
    line text NOT NULL,
    -- The root of the log up to here, on the last event of each append.
    root text NOT NULL,
    PRIMARY KEY (ledger, position)
);

-- Published events again, with text that they first went without.
CREATE TABLE credence.texts (
    ledger text COLLATE "C",
    number bigint,
    position bigint NOT NULL,
    line text NOT NULL,
    PRIMARY KEY (ledger, number)
);
CREATE INDEX ON credence.texts (ledger, position);

-- Compare and append. It is a writer's only way in, so nobody but the owner can alter a row or leave a gap.
CREATE FUNCTION credence.append(
    id text, old_events bigint, old_texts bigint, old_root text, new_root text,
    event_lines text[], text_positions bigint[], text_lines text[]
) RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    newest record;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended(id, 0));
    SELECT position, root INTO newest FROM credence.events WHERE ledger = id ORDER BY position DESC LIMIT 1;
    IF (coalesce(newest.position + 1, 0), coalesce(newest.root, '')) IS DISTINCT FROM (old_events, old_root)
        OR old_texts IS DISTINCT FROM coalesce(
            (SELECT number + 1 FROM credence.texts WHERE ledger = id ORDER BY number DESC LIMIT 1), 0)
    THEN
        RETURN false;
    END IF;
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    IF old_events = 0 THEN
        INSERT INTO credence.ledgers (ledger) VALUES (id) ON CONFLICT DO NOTHING;
    END IF;
    INSERT INTO credence.events
        SELECT id, old_events + n - 1, line, CASE n WHEN cardinality(event_lines) THEN new_root ELSE '' END
        FROM unnest(event_lines) WITH ORDINALITY AS added (line, n);
    IF cardinality(text_lines) > 0 THEN
        INSERT INTO credence.texts
            SELECT id, old_texts + n - 1, at, line
            FROM unnest(text_positions, text_lines) WITH ORDINALITY AS added (at, line, n);
    END IF;
    RETURN true;
END
$$;
REVOKE ALL ON FUNCTION credence.append FROM PUBLIC;

-- Roles belong to the whole server. They may be there already, or not be ours to make.
DO $$
DECLARE
    role_name text;
BEGIN
    FOREACH role_name IN ARRAY ARRAY['credence_reader', 'credence_writer'] LOOP
        BEGIN
            EXECUTE format('CREATE ROLE %I NOLOGIN', role_name);
        EXCEPTION WHEN duplicate_object OR unique_violation OR insufficient_privilege THEN
            NULL;
        END;
        IF to_regrole(role_name) IS NOT NULL THEN
            EXECUTE format('GRANT USAGE ON SCHEMA credence TO %I', role_name);
            EXECUTE format('GRANT SELECT ON credence.ledgers, credence.events, credence.texts TO %I', role_name);
        END IF;
    END LOOP;
    IF to_regrole('credence_writer') IS NOT NULL THEN
        GRANT EXECUTE ON FUNCTION credence.append TO credence_writer;
    END IF;
END
$$;
