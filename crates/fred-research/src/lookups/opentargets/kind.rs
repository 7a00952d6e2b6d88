//! The three kinds of thing that Open Targets links.

use crate::{Identifier, IdentifierKind, pattern};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Target,
    Disease,
    Drug,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Target, Self::Disease, Self::Drug];

    /// Its name in searches, in queries and in links.
    pub fn name(self) -> &'static str {
        match self {
            Self::Target => "target",
            Self::Disease => "disease",
            Self::Drug => "drug",
        }
    }

    pub fn named(word: &str) -> Option<Self> {
        match word.to_lowercase().trim_end_matches('s') {
            "target" | "gene" | "protein" => Some(Self::Target),
            "disease" | "phenotype" => Some(Self::Disease),
            "drug" | "compound" => Some(Self::Drug),
            _ => None,
        }
    }

    /// The kind of an id, and the id as Open Targets spells it.
    pub fn of_id(text: &str) -> Option<(Self, String)> {
        if let Some(Identifier { kind: IdentifierKind::Ensembl, value }) = Identifier::parse(text) {
            return value.starts_with("ENSG0").then_some((Self::Target, value));
        }
        let id = text.to_uppercase().replace(':', "_");
        if pattern!("^CHEMBL[0-9]+$").is_match(&id) {
            return Some((Self::Drug, id));
        }
        pattern!("^(MONDO|EFO|HP|ORPHANET|DOID|OTAR|OBA|GO|MP|NCIT)_C?[0-9]+$")
            .is_match(&id)
            .then(|| (Self::Disease, id.replace("ORPHANET", "Orphanet")))
    }
}
