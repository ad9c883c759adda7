//! Git hosts of our own, on loopback: a real sshd, and `git http-backend` behind a password.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::common::{Sandbox, succeeds};

pub const TOKEN: &str = "token-that-must-never-be-stored";

pub struct Sshd {
    server: Child,
    /// `ssh://USER@HOST:PORT`
    pub address: String,
    /// For `core.sshCommand`.
    pub client: String,
}

impl Sshd {
    pub fn start(host: &Sandbox) -> Self {
        let [host_key, user_key] = ["host", "user"].map(|name| host.ssh_key(name, &[]));
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let known = host.outside("known_hosts");
        let public = fs::read_to_string(format!("{host_key}.pub")).unwrap();
        fs::write(&known, format!("[127.0.0.1]:{port} {public}")).unwrap();
        let settings = [
            format!("ListenAddress=127.0.0.1:{port}"),
            format!("HostKey={host_key}"),
            format!("AuthorizedKeysFile={user_key}.pub"),
            "StrictModes=no".to_owned(),
            "PidFile=none".to_owned(),
            "AuthenticationMethods=publickey".to_owned(),
        ];
        let mut server = host.program("/usr/sbin/sshd");
        server.args(["-D", "-f", "/dev/null"]).args(settings.iter().flat_map(|it| ["-o", it]));
        let mut server = server.spawn().unwrap();
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(server.try_wait().unwrap().is_none(), "sshd did not start");
            thread::sleep(Duration::from_millis(20));
        }
        let user = succeeds(host.program("id").arg("-un"));
        Self {
            server,
            address: format!("ssh://{}@127.0.0.1:{port}", user.trim()),
            client: format!(
                "ssh -F /dev/null -i {user_key} -o IdentitiesOnly=yes -o BatchMode=yes -o UserKnownHostsFile={known}"
            ),
        }
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// Serves the repositories in `host`'s home to the user `ana` with [`TOKEN`]. Gives `HOST:PORT`.
pub fn serve_http(host: &Sandbox) -> String {
    let (listener, root) = (TcpListener::bind("127.0.0.1:0").unwrap(), host.home());
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let mut backend = Command::new("git");
            backend.arg("http-backend").env("GIT_PROJECT_ROOT", &root).env("HOME", &root);
            answer(&client, backend);
        }
    });
    address
}

/// One request, by the Common Gateway Interface.
fn answer(mut client: &TcpStream, mut backend: Command) {
    let mut request = BufReader::new(client);
    let lines = request.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| {
        let fields = head.iter().filter_map(|line| line.split_once(": "));
        fields.into_iter().find(|it| it.0.eq_ignore_ascii_case(name)).map_or("", |it| it.1)
    };
    let mut body = vec![0; header("Content-Length").parse().unwrap_or(0)];
    request.read_exact(&mut body).unwrap();
    if header("Authorization")
        != format!("Basic {}", BASE64_STANDARD.encode(format!("ana:{TOKEN}")))
    {
        _ = write!(
            client,
            "HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm=git\r\n\r\n"
        );
        return;
    }
    let words: Vec<&str> = head[0].split(' ').collect();
    let (path, query) = words[1].split_once('?').unwrap_or((words[1], ""));
    backend.envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "ana"),
        ("REQUEST_METHOD", words[0]),
        ("PATH_INFO", path),
        ("QUERY_STRING", query),
        ("CONTENT_TYPE", header("Content-Type")),
        ("HTTP_CONTENT_ENCODING", header("Content-Encoding")),
        ("GIT_PROTOCOL", header("Git-Protocol")),
    ]);
    let mut backend = backend.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    backend.stdin.take().unwrap().write_all(&body).unwrap();
    let reply = backend.wait_with_output().unwrap().stdout;
    _ = client.write_all(&[b"HTTP/1.0 200 OK\r\n", &reply[..]].concat());
}
