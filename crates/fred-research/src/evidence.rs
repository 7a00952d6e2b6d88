//! What the lookups of a run returned, and how far an answer rests on it.

use std::collections::HashSet;

use fred_sdk::Outcome;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::{Identifier, pattern, record::RESULTS, typography};

/// Keys whose value names a record, for those that have no [`Identifier`]: a page, a drug, a disease.
const HANDLE_KEYS: [&str; 4] = ["url", "id", "doi", "inchikey"];

#[derive(Debug, Clone, Default)]
pub struct Evidence {
    identifiers: HashSet<Identifier>,
    handles: HashSet<String>,
    has_records: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    /// In the answer, but returned by no lookup.
    pub unverified_identifiers: Vec<Identifier>,
    pub cites_a_record: bool,
    pub grounding: Grounding,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Grounding {
    /// It cites a record that was returned, and no identifier that was not.
    Grounded,
    /// Records were returned, but it cites none of them, or cites something else too.
    Partial,
    /// No lookup returned a record.
    None,
}

impl Evidence {
    /// Takes the body of any tool call. Only the results of a lookup that ended `OK` count: not the
    /// query that a body repeats, nor a file that the model wrote and read back.
    pub fn add(&mut self, body: &str) {
        let body: Value = serde_json::from_str(body).unwrap_or_default();
        if body["outcome"] == json!(Outcome::Ok) && body[RESULTS].is_array() {
            self.has_records = true;
            self.gather(RESULTS, &body[RESULTS]);
        }
    }

    pub fn identifiers(&self) -> &HashSet<Identifier> {
        &self.identifiers
    }

    pub fn assess(&self, answer: &str) -> Assessment {
        let (verified, unverified_identifiers): (Vec<_>, Vec<_>) =
            Identifier::find_all(answer).into_iter().partition(|id| self.identifiers.contains(id));
        let answer = comparable(answer);
        let cites_a_record =
            !verified.is_empty() || self.handles.iter().any(|it| mentions(&answer, it));
        let grounding =
            match (self.has_records, cites_a_record && unverified_identifiers.is_empty()) {
                (false, _) => Grounding::None,
                (true, false) => Grounding::Partial,
                (true, true) => Grounding::Grounded,
            };
        Assessment { unverified_identifiers, cites_a_record, grounding }
    }

    fn gather(&mut self, key: &str, value: &Value) {
        match value {
            Value::String(text) => {
                self.identifiers.extend(Identifier::find_all(text));
                if HANDLE_KEYS.contains(&key) {
                    self.handles.insert(comparable(text.trim_end_matches('/')));
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.gather(key, item)),
            Value::Object(fields) => fields.iter().for_each(|(key, field)| self.gather(key, field)),
            _ => {}
        }
    }
}

impl<S: AsRef<str>> FromIterator<S> for Evidence {
    fn from_iter<I: IntoIterator<Item = S>>(bodies: I) -> Self {
        let mut evidence = Self::default();
        bodies.into_iter().for_each(|body| evidence.add(body.as_ref()));
        evidence
    }
}

impl Assessment {
    /// It holds an unverified identifier, or cites none of the records that it was given.
    pub fn needs_repair(&self) -> bool {
        !self.unverified_identifiers.is_empty() || self.grounding == Grounding::Partial
    }
}

/// `MONDO:0005105` is `MONDO_0005105`, and a DOI has no case.
fn comparable(text: &str) -> String {
    typography::plain(text).to_lowercase().replace("\\_", "_").replace(':', "_")
}

/// `CHEMBL25` is not mentioned by `CHEMBL255`, nor a site by a page that is said to be on it.
fn mentions(text: &str, handle: &str) -> bool {
    let runs_on = pattern!("^/?[-._?]?[a-z0-9]");
    let ends_there = |(start, _)| !runs_on.is_match(&text[start + handle.len()..]);
    !handle.is_empty() && text.match_indices(handle).any(ends_there)
}
