//! Talks HTTP to one configured address, and to no other.

use std::{io, time::Duration};

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use reqwest::{ClientBuilder, Response, redirect};
use tokio_util::{
    codec::{FramedRead, LinesCodec},
    io::StreamReader,
};
use url::{Host, Url};

use crate::error::root_cause;

pub(crate) const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const MAX_LINE_BYTES: usize = 16 << 20;

pub fn client_for(url: &Url) -> ClientBuilder {
    // A redirect, or a proxy in front of this machine, would show passages to another host.
    let builder = reqwest::Client::builder()
        .connect_timeout(CONNECT_LIMIT)
        .redirect(redirect::Policy::none());
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    };
    match (is_loopback, url.scheme()) {
        // Reading the system's certificates is most of the cost of a client.
        (true, "http") => builder.no_proxy().tls_certs_only([]),
        (true, _) => builder.no_proxy(),
        (false, _) => builder,
    }
}

/// The lines of a streamed body, as they arrive.
pub fn lines(response: Response) -> BoxStream<'static, io::Result<String>> {
    let body = response.bytes_stream().map_err(|error| io::Error::other(root_cause(&error)));
    let codec = LinesCodec::new_with_max_length(MAX_LINE_BYTES);
    FramedRead::new(StreamReader::new(body), codec).map_err(io::Error::other).boxed()
}
