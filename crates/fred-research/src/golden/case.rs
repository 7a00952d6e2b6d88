//! The file of cases.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::json;
use url::Url;

use crate::{
    Identifier, pattern, sha256_hex,
    upstream::{without_login, without_parameters},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    pub cases: Vec<Case>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub id: String,
    pub question: String,
    /// Each must have a call that ended `OK`.
    pub tools: Vec<String>,
    /// The answer must cite each.
    #[serde(deserialize_with = "identifiers")]
    pub identifiers: Vec<Identifier>,
    /// The answer must state each, and a lookup must have returned it.
    pub values: Vec<String>,
    pub source: Source,
}

/// The reply that a case's values were read from.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    endpoint: Url,
    /// The GraphQL query that was posted, if the request was no `GET`.
    graphql: Option<String>,
    bytes: usize,
    sha256: String,
}

impl Suite {
    pub fn faults(&self) -> Vec<String> {
        if self.cases.is_empty() {
            return vec!["the file has no cases".into()];
        }
        let faults = self.cases.iter().enumerate().filter_map(|(index, case)| {
            let is_repeated = self.cases[..index].iter().any(|earlier| earlier.id == case.id);
            let fault = if is_repeated { "an earlier case has this id" } else { case.fault()? };
            Some(format!("{}: {fault}", case.id))
        });
        faults.collect()
    }
}

impl Case {
    /// Changes with any edit to the case.
    pub(super) fn fingerprint(&self) -> String {
        sha256_hex(serde_json::to_string(self).expect("a case is JSON"))
    }

    fn fault(&self) -> Option<&'static str> {
        let mut texts = [&self.id, &self.question].into_iter().chain(&self.values);
        if texts.any(|text| text.trim().is_empty()) {
            Some("its id, its question or one of its values is blank")
        } else if self.tools.is_empty() || self.identifiers.is_empty() || self.values.is_empty() {
            Some("it needs at least one each of tools, identifiers and values")
        } else if !pattern!("^[0-9a-f]{64}$").is_match(&self.source.sha256) {
            Some("source.sha256 is not a SHA-256; `fred research capture` prints one")
        } else {
            None
        }
    }
}

impl Source {
    /// A case is shared, so its endpoint is kept without a login, or NCBI's key and contact address.
    pub fn of(endpoint: Url, graphql: Option<String>, reply: &[u8]) -> Self {
        let endpoint =
            without_parameters(without_login(endpoint), |name| matches!(name, "api_key" | "email"));
        Self { endpoint, graphql, bytes: reply.len(), sha256: sha256_hex(reply) }
    }
}

/// As it stands in a case. A JSON string is a YAML string too.
impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "    source:\n      endpoint: {}", json!(self.endpoint))?;
        if let Some(query) = &self.graphql {
            writeln!(out, "      graphql: {}", json!(query))?;
        }
        writeln!(out, "      bytes: {}\n      sha256: {}", self.bytes, json!(self.sha256))
    }
}

fn identifiers<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Identifier>, D::Error> {
    let read = |text: &String| match <[_; 1]>::try_from(Identifier::find_all(text)) {
        Ok([identifier]) => Ok(identifier),
        Err(_) => Err(D::Error::custom(format!(
            "{text} is not one identifier, such as P04637, PMID:1, CID:1, ENSG00000141510 or R-HSA-1"
        ))),
    };
    Vec::<String>::deserialize(input)?.iter().map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_holds_no_credentials() {
        let asked = "http://me:pw@127.0.0.1/esearch?api_key=k&term=a%20b&email=me%40lab.org";
        let source = Source::of(asked.parse().expect("it is a URL"), None, b"");
        assert_eq!(source.endpoint.as_str(), "http://127.0.0.1/esearch?term=a%20b");
    }
}
