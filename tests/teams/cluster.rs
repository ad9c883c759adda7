//! A PostgreSQL server of our own: on loopback, in a temporary folder, gone when dropped.
#![allow(dead_code, reason = "tests and benchmarks each use their own part")]

#[cfg(unix)]
use std::os::unix::{fs::MetadataExt, process::CommandExt};
use std::{
    fs,
    io::{Error, Result},
    net::TcpListener,
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;

/// PostgreSQL will not run as root, so root runs it as `nobody`.
const NOBODY: u32 = 65_534;
const START_LIMIT: Duration = Duration::from_secs(120);
/// The superuser needs no password, and `holder` needs a certificate. Every other role needs a password.
const ACCESS: &str = "host all postgres 127.0.0.1/32 trust
hostssl all holder 127.0.0.1/32 cert
host all all 127.0.0.1/32 scram-sha-256
";

pub struct Cluster {
    folder: TempDir,
    programs: PathBuf,
    is_root: bool,
    server: Option<Child>,
    pub port: u16,
}

impl Cluster {
    pub fn start() -> Result<Self> {
        let folder = TempDir::new()?;
        #[cfg(not(unix))]
        let is_root = false;
        #[cfg(unix)]
        let is_root = folder.path().metadata()?.uid() == 0;
        #[cfg(unix)]
        if is_root {
            std::os::unix::fs::chown(folder.path(), Some(NOBODY), Some(NOBODY))?;
        }
        // Debian keeps the server's programs off PATH.
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let programs = versions.map(|version| version.path().join("bin")).max().unwrap_or_default();
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let mut cluster = Self { folder, programs, is_root, server: None, port };
        output(cluster.program("initdb").args([
            "--no-sync",
            "--no-locale",
            "-E",
            "UTF8",
            "-U",
            "postgres",
            "data",
        ]))?;
        fs::write(cluster.data().join("pg_hba.conf"), ACCESS)?;
        cluster.resume(&[]).map(|()| cluster)
    }

    pub fn url(&self) -> String {
        self.url_of("postgres")
    }

    pub fn url_of(&self, user: &str) -> String {
        format!("postgres://{user}@127.0.0.1:{}/postgres", self.port)
    }

    /// Runs SQL as the superuser, and gives the bare rows.
    pub fn sql(&self, statements: &str) -> Result<String> {
        output(self.program("psql").args([
            "-XqAt",
            "-v",
            "ON_ERROR_STOP=1",
            "-c",
            statements,
            &self.url(),
        ]))
    }

    /// Starts the server with these extra settings, and waits until it answers.
    pub fn resume(&mut self, settings: &[&str]) -> Result<()> {
        let deadline = Instant::now() + START_LIMIT;
        while Instant::now() < deadline {
            // After a kill, a new server gives up until the old one's processes are gone.
            if self.server.as_mut().is_none_or(|server| !matches!(server.try_wait(), Ok(None))) {
                let mut server = self.program("postgres");
                server.args([
                    "-D",
                    "data",
                    "-h",
                    "127.0.0.1",
                    "-k",
                    "",
                    "-p",
                    &self.port.to_string(),
                ]);
                server
                    .args(settings.iter().flat_map(|setting| ["-c", setting]))
                    .stderr(Stdio::null());
                self.server = Some(server.spawn()?);
            }
            if self.sql("SELECT 1").is_ok() {
                return Ok(());
            }
            thread::sleep(Duration::from_millis(100));
        }
        Err(Error::other("PostgreSQL did not start"))
    }

    /// Sends SIGKILL to the server and to each of its sessions.
    pub fn kill(&mut self) -> Result<()> {
        let Some(mut server) = self.server.take() else { return Ok(()) };
        let script = r#"kill -STOP "$0"; kill -KILL $(cat "/proc/$0/task/$0/children")"#;
        Command::new("sh").args(["-c", script, &server.id().to_string()]).output()?;
        server.kill().and_then(|()| server.wait()).map(drop)
    }

    /// Restarts with a certificate for 127.0.0.1. Gives the file of the authority that signed it,
    /// beside which lie `holder.crt` and `holder.key`.
    pub fn enable_tls(&mut self) -> Result<PathBuf> {
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
        for particulars in [
            "-subj /CN=authority -keyout authority.key -out authority.crt",
            "-subj /CN=server -keyout data/server.key -out data/server.crt -CA authority.crt -CAkey authority.key \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
            "-subj /CN=holder -keyout holder.key -out holder.crt -CA authority.crt -CAkey authority.key",
        ] {
            output(
                self.command("openssl".into())
                    .args(request.split(' '))
                    .args(particulars.split_whitespace()),
            )?;
        }
        self.stop();
        self.resume(&["ssl=on", "ssl_ca_file=../authority.crt"])
            .map(|()| self.folder.path().join("authority.crt"))
    }

    pub fn stop(&mut self) {
        if let Some(mut server) = self.server.take() {
            _ = self
                .program("pg_ctl")
                .args(["-D", "data", "-m", "immediate", "-W", "stop"])
                .output();
            _ = server.wait();
        }
    }

    fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    fn program(&self, name: &str) -> Command {
        self.command(self.programs.join(name))
    }

    fn command(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder.path())
            .env("HOME", self.folder.path())
            .stdin(Stdio::null());
        #[cfg(unix)]
        if self.is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.stop();
    }
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(Error::other(String::from_utf8_lossy(&output.stderr).into_owned()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
