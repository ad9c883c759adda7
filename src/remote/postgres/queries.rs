//! The SQL, for one ledger over one connection.

use ledger_format::{Hash, Head};
use postgres::{SimpleQueryMessage, SimpleQueryRow, types::Type};

use super::connection::{Connection, Fault};
use crate::{
    Error,
    remote::backend::{Batch, Fetched, Line, Mark, runs},
};

const SCHEMA: &str = include_str!("schema.sql");
const PAGE_ROWS: u64 = 4_096;

pub(super) struct Queries {
    connection: Connection,
    ledger: String,
    has_schema: bool,
    is_in_turn: bool,
}

impl Queries {
    pub fn new(connection: Connection, ledger: Hash) -> Self {
        Self { connection, ledger: ledger.to_string(), has_schema: false, is_in_turn: false }
    }

    /// A few of the database's ledgers: enough to tell none, one and many.
    pub fn ledgers(&mut self) -> Result<Vec<String>, Fault> {
        if !self.has_schema()? {
            return Ok(Vec::new());
        }
        self.connection.call(|client| {
            let rows = client
                .query_typed("SELECT ledger FROM credence.ledgers ORDER BY created LIMIT 5", &[])?;
            rows.iter().map(|row| row.try_get(0)).collect()
        })
    }

    pub fn abandon_turn(&mut self) -> Result<(), Fault> {
        if std::mem::take(&mut self.is_in_turn) { self.execute("ROLLBACK") } else { Ok(()) }
    }

    /// `in_turn` keeps other writers waiting until the next append.
    pub fn read(&mut self, since: &Mark, in_turn: bool) -> Result<Fetched, Fault> {
        if !self.has_schema()? {
            return Ok(Fetched::nothing_after(&Mark::default()));
        }
        let (mut fetched, mut next) = (Fetched::nothing_after(since), since.clone());
        loop {
            let (from, rows) = (next.clone(), self.page(&next, in_turn)?);
            let (mut events_lead_here, mut texts_lead_here) = (from.events == 0, from.texts == 0);
            for (is_text, number, line, root) in rows {
                match is_text {
                    true if number < from.texts => texts_lead_here = true,
                    false if number < from.events => events_lead_here = root == from.version,
                    true => {
                        fetched.texts.extend(line.as_bytes())?;
                        next.texts = number + 1;
                    }
                    false => {
                        fetched.events.extend(line.as_bytes())?;
                        (next.events, next.version) = (number + 1, root);
                    }
                }
            }
            if !(events_lead_here && texts_lead_here) {
                return self.read(&Mark::default(), in_turn);
            }
            if (next.events - from.events).max(next.texts - from.texts) < PAGE_ROWS {
                fetched.end = next;
                return Ok(fetched);
            }
        }
    }

    /// One transaction, however many statements the batch takes.
    pub fn append(&mut self, at: &Mark, batch: &Batch) -> Result<Option<Mark>, Fault> {
        self.begin_turn().map_or(Ok(()), |statements| self.execute(statements))?;
        self.make_schema()?;
        let end = at.after(
            batch,
            if batch.events.is_empty() { at.version.clone() } else { batch.root.to_string() },
        );
        let event_runs = runs(&batch.events).map(|run| (run, &[][..]));
        let mut reached = at.clone();
        for (events, texts) in event_runs.chain(runs(&batch.texts).map(|run| (&[][..], run))) {
            let size = reached.events + events.len() as u64;
            let version = if size == end.events { end.version.clone() } else { String::new() };
            let next = Mark { events: size, texts: reached.texts + texts.len() as u64, version };
            let is_last = (next.events, next.texts) == (end.events, end.texts);
            if !self.append_run(&reached, &next, events, texts, is_last)? {
                // An earlier try, whose reply was lost, may be what moved it.
                let is_there =
                    !batch.events.is_empty() && batch.texts.is_empty() && self.has_root(&end)?;
                return self.abandon_turn().map(|()| is_there.then_some(end));
            }
            (reached, self.is_in_turn) = (next, !is_last);
        }
        // Only an empty batch is still in its turn.
        self.abandon_turn().map(|()| Some(end))
    }

    /// It takes the owner of the tables.
    pub fn cut(&mut self, at: &Mark, Head { size, root }: Head) -> Result<bool, Fault> {
        if self.read(at, true)?.end != *at {
            return self.abandon_turn().map(|()| false);
        }
        // Only hex digits and numbers go in.
        let ledger = &self.ledger;
        self.execute(format!(
            "DELETE FROM credence.events WHERE ledger = '{ledger}' AND position >= {size};
             UPDATE credence.events SET root = '{root}' WHERE ledger = '{ledger}' AND position = {size} - 1;
             COMMIT"
        ))?;
        self.is_in_turn = false;
        Ok(true)
    }

    pub fn blank(&mut self, erased: &[Line]) -> Result<u64, Fault> {
        let (ledger, (positions, lines)) = (self.ledger.clone(), columns(erased));
        self.connection.call(move |client| {
            let values = [
                (&ledger as _, Type::TEXT),
                (&positions as _, Type::INT8_ARRAY),
                (&lines as _, Type::TEXT_ARRAY),
            ];
            let bare = "unnest($2, $3) AS bare (position, line)";
            let differs =
                "held.ledger = $1 AND held.position = bare.position AND held.line <> bare.line";
            let tables = ["credence.events", "credence.texts"];
            for table in tables {
                let may = format!("SELECT has_column_privilege('{table}', 'line', 'UPDATE')");
                if client.query_typed_one(&may, &[])?.try_get(0)? {
                    client.execute_typed(
                        &format!(
                            "UPDATE {table} held SET line = bare.line FROM {bare} WHERE {differs}"
                        ),
                        &values,
                    )?;
                }
            }
            let left = tables.map(|table| {
                format!("SELECT held.position FROM {table} held, {bare} WHERE {differs}")
            });
            Ok(client.query_typed(&left.join(" UNION "), &values)?.len() as u64)
        })
    }

    /// Statements that begin a transaction with the ledger to itself, unless one has begun. The
    /// server ends it if this side stalls.
    fn begin_turn(&mut self) -> Option<String> {
        let statements = format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED;
             SET LOCAL idle_in_transaction_session_timeout = '5s';
             SELECT FROM pg_advisory_xact_lock(hashtextextended('{}', 0));",
            self.ledger
        );
        (!std::mem::replace(&mut self.is_in_turn, true)).then_some(statements)
    }

    /// Each list from the last row that the reader has, which shows that the list still leads there.
    /// The turn is asked for in the same message, since every round trip in it holds up all writers.
    fn page(
        &mut self,
        from: &Mark,
        in_turn: bool,
    ) -> Result<Vec<(bool, u64, String, String)>, Fault> {
        let turn = in_turn.then(|| self.begin_turn()).flatten().unwrap_or_default();
        // Only hex digits and numbers go in. With a LIMIT in place of the ranges, a table that lacks
        // statistics would be sorted whole for each page.
        let (ledger, Mark { events, texts, .. }) = (&self.ledger, from);
        let query = format!(
            "{turn}
            SELECT false, position, CASE WHEN position >= {events} THEN line ELSE '' END, root FROM credence.events
                WHERE ledger = '{ledger}' AND position BETWEEN {events} - 1 AND {events} + {PAGE_ROWS} - 1 ORDER BY 2;
            SELECT true, number, CASE WHEN number >= {texts} THEN line ELSE '' END, '' FROM credence.texts
                WHERE ledger = '{ledger}' AND number BETWEEN {texts} - 1 AND {texts} + {PAGE_ROWS} - 1 ORDER BY 2"
        );
        let fields = |row: &SimpleQueryRow| {
            let field = |index| row.try_get(index).ok().flatten();
            Some((field(0)? == "t", field(1)?.parse().ok()?, field(2)?.into(), field(3)?.into()))
        };
        let messages = self.connection.call(move |client| client.simple_query(&query))?;
        let rows = messages.iter().filter_map(|message| match message {
            // Taking the turn gives a row with no columns.
            SimpleQueryMessage::Row(row) if !row.is_empty() => Some(row),
            _ => None,
        });
        rows.map(|row| fields(row).ok_or_else(|| bad_row(row).into())).collect()
    }

    fn append_run(
        &self,
        old: &Mark,
        new: &Mark,
        events: &[Line],
        texts: &[Line],
        then_commit: bool,
    ) -> Result<bool, Fault> {
        let (ledger, old, root) = (self.ledger.clone(), old.clone(), new.version.clone());
        let ((_, events), (positions, texts)) = (columns(events), columns(texts));
        self.connection.call(move |client| {
            let row = client.query_typed_one(
                "SELECT credence.append($1, $2, $3, $4, $5, $6, $7, $8)",
                &[
                    (&ledger, Type::TEXT),
                    (&(old.events as i64), Type::INT8),
                    (&(old.texts as i64), Type::INT8),
                    (&old.version, Type::TEXT),
                    (&root, Type::TEXT),
                    (&events, Type::TEXT_ARRAY),
                    (&positions, Type::INT8_ARRAY),
                    (&texts, Type::TEXT_ARRAY),
                ],
            );
            let is_added = row?.try_get(0)?;
            if is_added && then_commit {
                client.batch_execute("COMMIT")?;
            }
            Ok(is_added)
        })
    }

    fn has_root(&self, mark: &Mark) -> Result<bool, Fault> {
        let (ledger, size, root) = (self.ledger.clone(), mark.events as i64, mark.version.clone());
        self.connection.call(move |client| {
            let query =
                "SELECT FROM credence.events WHERE ledger = $1 AND position = $2 - 1 AND root = $3";
            Ok(!client
                .query_typed(
                    query,
                    &[(&ledger, Type::TEXT), (&size, Type::INT8), (&root, Type::TEXT)],
                )?
                .is_empty())
        })
    }

    fn has_schema(&mut self) -> Result<bool, Fault> {
        let query = "SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'credence' AND tablename = 'events'";
        self.has_schema = self.has_schema
            || !self.connection.call(|client| client.query_typed(query, &[]))?.is_empty();
        Ok(self.has_schema)
    }

    fn make_schema(&mut self) -> Result<(), Fault> {
        if self.has_schema()? {
            return Ok(());
        }
        // Two ledgers may come to an empty database at once.
        self.execute("SELECT pg_advisory_xact_lock(hashtextextended('credence', 0))")?;
        if self.has_schema()? { Ok(()) } else { self.execute(SCHEMA) }
    }

    fn execute(&self, statements: impl Into<String>) -> Result<(), Fault> {
        let statements = statements.into();
        self.connection.call(move |client| client.batch_execute(&statements))
    }
}

fn bad_row(row: &SimpleQueryRow) -> Error {
    let field = |index| row.try_get(index).ok().flatten().unwrap_or("NULL");
    let table = if field(0) == "t" { "credence.texts" } else { "credence.events" };
    Error::unavailable(
        "remote-failed",
        format!("row {:?} of `{table}` has a NULL or a number out of range", field(1)),
        "nothing was taken in; have the database put back to its last good state",
    )
}

fn columns(lines: &[Line]) -> (Vec<i64>, Vec<String>) {
    lines.iter().map(|line| (line.position as i64, line.text.clone())).unzip()
}
