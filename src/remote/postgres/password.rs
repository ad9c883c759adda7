//! libpq's password file: lines of `host:port:database:user:password`, where `*` matches anything.

use std::path::PathBuf;

use postgres::{Config, config::Host};

use super::server::variable;
use crate::{platform, project::MAX_CONFIG_BYTES, text};

const DEFAULT_PORT: u16 = 5_432;

/// The password of the first line that matches.
pub(super) fn from_file(config: &Config) -> Option<String> {
    let path =
        variable("PGPASSFILE").map(PathBuf::from).or_else(platform::postgres_password_file)?;
    if platform::is_open_to_others(&path.metadata().ok()?) {
        tracing::warn!(
            "`{}` is ignored, since others can read it; chmod it to 600",
            path.display()
        );
        return None;
    }
    let host = match config.get_hosts().first()? {
        Host::Tcp(name) => name.as_str(),
        #[cfg(unix)]
        Host::Unix(_) => "localhost",
    };
    let port = config.get_ports().first().unwrap_or(&DEFAULT_PORT).to_string();
    let user =
        config.get_user().map(str::to_owned).or_else(|| variable(platform::USER_VARIABLE))?;
    let database = config.get_dbname().unwrap_or(&user);
    find(&text::read_text(&path, MAX_CONFIG_BYTES).ok()?, [host, &port, database, &user])
}

fn find(file: &str, wanted: [&str; 4]) -> Option<String> {
    file.lines().filter(|line| !line.starts_with('#')).map(fields).find_map(|fields| {
        let fits = fields.iter().zip(wanted).all(|(field, wanted)| field == "*" || field == wanted);
        fields.into_iter().nth(4).filter(|_| fits)
    })
}

/// A backslash makes the next character plain.
fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut characters) = (Vec::new(), String::new(), line.chars());
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            other => field.push(other),
        }
    }
    fields.push(field);
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_line_that_fits_wins() {
        let file = "# db:*:*:*:no\r\n\r\ndb:5432:team\r\ndb:1:*:*:no\r\ndb:*:team:ana:a\\:b\\\\c\r\n*:*:*:*:any\r\n";
        assert_eq!(find(file, ["db", "5432", "team", "ana"]).unwrap(), "a:b\\c");
        assert_eq!(find(file, ["db", "5432", "team", "bea"]).unwrap(), "any");
        assert_eq!(find("db:*:*:ana:x", ["db", "5432", "team", "bea"]), None);
    }
}
