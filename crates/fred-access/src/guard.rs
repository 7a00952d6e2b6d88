//! Keeps web pages elsewhere from driving Fred through the user's browser.

use std::net::IpAddr;

use axum::http::{HeaderMap, Method, uri::Authority};

use url::Url;

use crate::AuthMode;

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error(
        "Fred answers only as localhost or a loopback address; open the address that it printed"
    )]
    ForeignHost,
    #[error("a page of another site may not call Fred")]
    ForeignPage,
}

pub(crate) fn admit(
    mode: AuthMode,
    public_url: Option<&Url>,
    method: &Method,
    headers: &HeaderMap,
) -> Result<(), Refusal> {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = header("host").unwrap_or_default();

    // A site whose name is pointed at 127.0.0.1 is same-origin to itself; only Host betrays it.
    if mode == AuthMode::Local && !is_loopback(host) {
        return Err(Refusal::ForeignHost);
    }
    let own_origin = header("origin").is_none_or(|origin| {
        origin.split_once("://").is_some_and(|(_, origin)| origin.eq_ignore_ascii_case(host))
            || public_url.is_some_and(|url| url.origin().ascii_serialization() == origin)
    });
    // Images and scripts are requested with no Origin. Following a link to Fred stays allowed.
    let own_request = matches!(header("sec-fetch-site"), None | Some("same-origin" | "none"))
        || (method == Method::GET && header("sec-fetch-dest") == Some("document"));
    if own_origin && own_request { Ok(()) } else { Err(Refusal::ForeignPage) }
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}

#[cfg(test)]
mod tests {
    use super::{Refusal::*, *};

    fn verdict(mode: AuthMode, headers: &[(&'static str, &str)]) -> Result<(), Refusal> {
        let headers = headers.iter().map(|(k, v)| (k.parse().unwrap(), v.parse().unwrap()));
        admit(mode, None, &Method::GET, &headers.collect())
    }

    #[test]
    fn local_mode_answers_only_to_loopback_names() {
        for host in ["localhost:8105", "LOCALHOST", "127.0.0.1:1", "[::1]:8105"] {
            assert_eq!(verdict(AuthMode::Local, &[("host", host)]), Ok(()), "{host}");
        }
        for host in ["", "site.example", "localhost.example", "127.0.0.1.example:8105"] {
            assert_eq!(verdict(AuthMode::Local, &[("host", host)]), Err(ForeignHost), "{host}");
        }
        assert_eq!(verdict(AuthMode::None, &[("host", "fred.example")]), Ok(()));
    }

    #[test]
    fn other_pages_are_refused_in_every_mode() {
        for mode in [AuthMode::Local, AuthMode::None] {
            let with =
                |extra: &[_]| verdict(mode, &[&[("host", "localhost:8105")], extra].concat());
            assert_eq!(with(&[("origin", "http://localhost:8105")]), Ok(()));
            for origin in ["null", "http://localhost:3000", "https://site.example"] {
                assert_eq!(with(&[("origin", origin)]), Err(ForeignPage), "{origin}");
            }
            let from_elsewhere =
                |kind| with(&[("sec-fetch-site", "cross-site"), ("sec-fetch-dest", kind)]);
            assert_eq!(from_elsewhere("script"), Err(ForeignPage));
            assert_eq!(from_elsewhere("document"), Ok(()));
        }
    }
}
