//! Accepting connections, bounding them, and stopping cleanly.

use std::{
    convert::Infallible,
    future::pending,
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener},
    sync::Arc,
    time::Duration,
};

use hyper::{server::conn::http1, service::service_fn};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::GracefulShutdown,
};
use tokio::{
    net::TcpStream,
    sync::{Semaphore, mpsc, oneshot},
    time::{sleep, timeout},
};

use super::routes::Routes;
use crate::{Error, Result, platform};

/// Under the 1,024 open files that a process is usually allowed. Others wait to be accepted.
const MAX_CONNECTIONS: usize = 512;
/// The store takes one call at a time, so more threads would only wait.
const MAX_THREADS: usize = 64;
const MAX_HEAD_BYTES: usize = 64 << 10;
/// For a request's head, and for the next request on a connection.
const HEAD_WAIT: Duration = Duration::from_secs(15);
const STOP_WAIT: Duration = Duration::from_secs(10);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(50);
const PORTS_TRIED: usize = 8;

pub(super) struct Listeners {
    pub address: SocketAddr,
    sockets: Vec<TcpListener>,
}

impl Listeners {
    pub fn bind(address: SocketAddr) -> Result<Self> {
        let tries = if address.port() == 0 { PORTS_TRIED } else { 1 };
        let bound = (1..tries)
            .fold(Self::try_bind(address), |bound, _| bound.or_else(|_| Self::try_bind(address)));
        bound.map_err(|cause| {
            let hint = "stop whatever has that port, or choose another with --listen";
            Error::unavailable("listen", format!("cannot listen on {address}: {cause}"), hint)
        })
    }

    /// `localhost` has two addresses, and a program that had the other one would get the passkey's origin.
    fn try_bind(asked: SocketAddr) -> io::Result<Self> {
        let mut sockets = vec![TcpListener::bind(asked)?];
        let address = sockets[0].local_addr()?;
        let other: Option<IpAddr> = match address.ip() {
            IpAddr::V4(Ipv4Addr::LOCALHOST | Ipv4Addr::UNSPECIFIED) => {
                Some(Ipv6Addr::LOCALHOST.into())
            }
            IpAddr::V6(Ipv6Addr::LOCALHOST) => Some(Ipv4Addr::LOCALHOST.into()),
            _ => None,
        };
        match other.map(|ip| TcpListener::bind((ip, address.port()))) {
            Some(Err(cause)) if cause.kind() == io::ErrorKind::AddrInUse => return Err(cause),
            // Any other failure means that this machine has no such address.
            bound => sockets.extend(bound.and_then(io::Result::ok)),
        }
        Ok(Self { address, sockets })
    }

    pub fn serve(
        self,
        routes: Arc<Routes>,
        stops_with_input: bool,
        announce: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime =
            builder.enable_all().max_blocking_threads(MAX_THREADS).build().map_err(failed)?;
        let served = runtime.block_on(async {
            let mut arrivals = self.accept().map_err(failed)?;
            let (signalled, graceful) =
                (platform::stop_signal().map_err(failed)?, GracefulShutdown::new());
            announce()?;
            let answering = async {
                let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
                while let Ok(place) = room.clone().acquire_owned().await
                    && let Some((stream, peer)) = arrivals.recv().await
                {
                    _ = stream.set_nodelay(true);
                    let routes = routes.clone();
                    let answer = service_fn(move |request| {
                        let routes = routes.clone();
                        async move { Ok::<_, Infallible>(routes.answer(request, peer.ip()).await) }
                    });
                    let connection = http1::Builder::new()
                        .timer(TokioTimer::new())
                        .header_read_timeout(HEAD_WAIT)
                        .max_buf_size(MAX_HEAD_BYTES)
                        .serve_connection(TokioIo::new(stream), answer);
                    let connection = graceful.watch(connection);
                    tokio::spawn(async move { (connection.await, drop(place)) });
                }
            };
            tokio::select! {
                () = answering => {}
                () = signalled => {}
                () = routes.sitting_ended() => {}
                () = end_of_input(), if stops_with_input => {}
            }
            drop(arrivals);
            _ = timeout(STOP_WAIT, graceful.shutdown()).await;
            Ok(())
        });
        // A task that is still running has nobody to answer to.
        runtime.shutdown_background();
        served
    }

    fn accept(self) -> io::Result<mpsc::Receiver<(TcpStream, SocketAddr)>> {
        let (sender, arrivals) = mpsc::channel(1);
        for socket in self.sockets {
            socket.set_nonblocking(true)?;
            let (socket, sender) = (tokio::net::TcpListener::from_std(socket)?, sender.clone());
            tokio::spawn(async move {
                while !sender.is_closed() {
                    match socket.accept().await {
                        Ok(arrival) => _ = sender.send(arrival).await,
                        // Such as running out of files, which passes.
                        Err(_) => sleep(PAUSE_AFTER_FAILURE).await,
                    }
                }
            });
        }
        Ok(arrivals)
    }
}

/// The system closes the pipe however the parent ends.
async fn end_of_input() {
    let (sender, ended) = oneshot::channel();
    let read = move || sender.send(io::copy(&mut io::stdin(), &mut io::sink()).is_ok());
    match std::thread::Builder::new().spawn(read) {
        Ok(_) => _ = ended.await,
        Err(_) => pending().await,
    }
}

fn failed(cause: io::Error) -> Error {
    Error::unavailable(
        "serve",
        format!("the server cannot run: {cause}"),
        "check this process's limits, and try again",
    )
}
