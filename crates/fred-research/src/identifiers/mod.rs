//! Database identifiers, as people and models write them.

mod numbered;
mod shaped;

use std::{collections::HashSet, fmt};

use serde::{Serialize, Serializer};

use crate::typography;

/// Shown and serialized as `P04637`, `PMID:123`, `CID:2244`, `ENSG00000141510` or `R-HSA-109581`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Identifier {
    pub kind: IdentifierKind,
    /// In capitals, with no label, version or isoform.
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum IdentifierKind {
    UniProt,
    PubMed,
    PubChem,
    Ensembl,
    Reactome,
}

/// An identifier, and the offset of the text that it was found at.
type Sighting = (usize, Identifier);

impl Identifier {
    /// Each identifier in free text or Markdown, once, in order of appearance.
    pub fn find_all(text: &str) -> Vec<Self> {
        let text = separated(text);
        let mut sightings = shaped::find(&text);
        sightings.extend(numbered::find(&text));
        sightings.sort();
        let mut seen = HashSet::new();
        sightings.into_iter().map(|(_, id)| id).filter(|id| seen.insert(id.clone())).collect()
    }

    /// The accession, Ensembl id or Reactome id that is the whole of `text`, in either case.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        shaped::parse(&separated(text).to_uppercase())
    }
}

/// An underscore, escaped or not, would join two words into one.
fn separated(text: &str) -> String {
    typography::plain(text).replace(['_', '\\'], " ")
}

impl fmt::Display for Identifier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self.kind {
            IdentifierKind::PubMed => "PMID:",
            IdentifierKind::PubChem => "CID:",
            IdentifierKind::UniProt | IdentifierKind::Ensembl | IdentifierKind::Reactome => "",
        };
        write!(formatter, "{label}{}", self.value)
    }
}

impl Serialize for Identifier {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
