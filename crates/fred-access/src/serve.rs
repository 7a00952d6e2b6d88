//! Serves routes to identified callers only, on an address that suits how they are identified.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
};

use axum::{
    Router,
    http::HeaderValue,
    middleware::{from_fn, from_fn_with_state, map_response},
    response::Response,
    serve::ListenerExt,
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, lookup_host};

use crate::{AuthMode, Identity, identity::identify};

/// Connections that may wait to be accepted. The system lowers this to its own limit.
const BACKLOG: i32 = 4096;

pub struct Listener {
    socket: TcpListener,
    identity: Arc<Identity>,
    /// How to reach it from this machine.
    pub url: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ListenError {
    #[error(
        "refusing to listen on {0}: nobody signs in, so anyone who reaches it could read and delete \
         everything; keep the default address, pass `--auth accounts`, or pass `--auth none` to run with no security"
    )]
    Exposed(String),
    #[error(
        "refusing to listen on {0}: passwords would cross the network in the clear; put an HTTPS proxy \
         in front, and give its address as --public-url"
    )]
    Unencrypted(String),
    #[error("could not listen on {0}:{1} ({2}); try another --port or --host")]
    Unavailable(String, u16, io::Error),
}

impl Listener {
    pub async fn bind(identity: Arc<Identity>, host: &str, port: u16) -> Result<Self, ListenError> {
        let host = host.trim_matches(['[', ']']);
        let unavailable = |cause| ListenError::Unavailable(host.into(), port, cause);
        let addresses: Vec<_> = lookup_host((host, port)).await.map_err(unavailable)?.collect();
        match (identity.mode, &identity.public_url) {
            _ if addresses.iter().all(|address| address.ip().is_loopback()) => {}
            (AuthMode::Local, _) => return Err(ListenError::Exposed(host.into())),
            (AuthMode::Accounts, None) => return Err(ListenError::Unencrypted(host.into())),
            (AuthMode::Accounts, Some(_)) | (AuthMode::None, _) => {}
        }
        let socket = TcpListener::bind(&addresses[..]).await.map_err(unavailable)?;
        rustix::net::listen(&socket, BACKLOG).map_err(|errno| unavailable(errno.into()))?;
        let url = format!("http://{}", reachable(socket.local_addr().map_err(unavailable)?));
        Ok(Self { socket, identity, url })
    }

    /// Runs until dropped.
    pub async fn serve(self, routes: Router) {
        // A streaming turn holds two sockets, and the usual soft limit is 1,024.
        let files = getrlimit(Resource::Nofile);
        let _ = setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });

        let app = routes
            .layer(from_fn_with_state(self.identity, identify))
            .layer(map_response(add_safe_defaults))
            .layer(from_fn(fred_http::request_id));
        // Otherwise each small write of a stream waits for the last one's acknowledgement.
        let listener = self.socket.tap_io(|socket| drop(socket.set_nodelay(true)));
        drop(axum::serve(listener, app.into_make_service()).await);
    }
}

fn reachable(mut address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    address
}

async fn add_safe_defaults(mut response: Response) -> Response {
    for (name, value) in [
        ("cache-control", "no-store"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
