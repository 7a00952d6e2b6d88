//! Identifiers that their shape gives away.

use regex::{Captures, Regex};

use super::{Identifier, IdentifierKind, Sighting};
use crate::pattern;

pub(super) fn find(text: &str) -> Vec<Sighting> {
    let found = shapes().captures_iter(text);
    found.filter_map(|found| Some((found.get_match().start(), identifier(&found)?))).collect()
}

pub(super) fn parse(text: &str) -> Option<Identifier> {
    let found = shapes().captures(text)?;
    identifier(&found).filter(|_| found.get_match().len() == text.len())
}

fn shapes() -> &'static Regex {
    pattern!(
        r"(?x-u) \b (?:
            (?<label> (?i: uniprot (?:kb)? [:/] | accession :? \x20 ) \x20* )?
            (?<uniprot> [OPQ] \d [A-Z\d]{3} \d | [A-NR-Z] \d (?: [A-Z] [A-Z\d]{2} \d ){1,2} ) (?: -\d+ )?
          | (?<ensembl> ENS [A-Z]{0,4} [EGPT] \d{6,} ) (?: \.\d+ )?
          | (?<reactome> R - [A-Z]{3} - \d+ ) (?: \.\d+ )?
        ) \b"
    )
}

fn identifier(found: &Captures) -> Option<Identifier> {
    let groups = [
        ("uniprot", IdentifierKind::UniProt),
        ("ensembl", IdentifierKind::Ensembl),
        ("reactome", IdentifierKind::Reactome),
    ];
    let (value, kind) =
        groups.into_iter().find_map(|(name, kind)| Some((found.name(name)?.as_str(), kind)))?;
    let is_doubtful = found.name("label").is_none() && is_lookalike(value);
    (!is_doubtful).then(|| Identifier { kind, value: value.into() })
}

/// Has the shape of an accession, but in a scientist's text is far likelier to be something else.
fn is_lookalike(word: &str) -> bool {
    pattern!(
        r"(?x-u) ^ (?:
            # Families of gene symbols.
            (?: P2R[XY] | B[34]G(?:AT|NT) | H2A[BCJLZ] | H2B[CEKUW] | R3H(?:DM|CC) | U2AF | P53BP
              | C\dORF ) \d+
            # Molecular formulae, such as C9H8O4.
          | C\d H\d{0,2} (?: [BFIKNOPS] \d{0,2} )+
          | [HK]\d [BCNPS]\d O\d
            # Histone residues, such as H2AK15.
          | (?: H2[AB] | H[34] ) [KRSTY] \d+
            # Hybrid mice, such as B6C3F1, and cell lines.
          | B6 [A-Z] [A-Z\d] F[12] | P388D1 | P19CL6 | N1E115
            # Rings in SMILES, such as C1CCC1.
          | [CNOS] \d [CNOS]{2} [CNOS\d]* \d
            # Serotypes, such as O157H7.
          | O \d{2,3} H \d{1,2}
        ) $"
    )
    .is_match(word)
}
