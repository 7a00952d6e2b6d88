//! Turns a name into UniProt queries, from the most trustworthy match to the least.

use crate::lookups::organism::Organism;

const REVIEWED: &str = "(reviewed:true)";

pub(super) struct Search {
    pub query: String,
    /// What a reader must know if only this search finds something.
    pub caveat: Option<&'static str>,
}

pub(super) fn narrowest_first(name: &str, organism: Option<&str>) -> Vec<Search> {
    let may_leave_human = organism.is_none();
    let organism = Organism::named_or_human(organism);
    let organism = match organism.taxon {
        Some(taxon) if organism.may_have_strains() => format!("(taxonomy_id:{taxon})"),
        Some(taxon) => format!("(organism_id:{taxon})"),
        None => format!("(organism_name:{})", literal(&organism.name)),
    };
    let gene = format!("(gene_exact:{})", literal(name));
    let protein = format!("(protein_name:{})", literal(name));
    let either = format!("({gene} OR {protein})");
    let words = name.split(' ').filter(|word| word.chars().any(char::is_alphanumeric));
    let words = format!("({})", words.map(literal).collect::<Vec<_>>().join(" AND "));

    let search = |terms: &[&str], caveat| Search { query: terms.join(" AND "), caveat };
    let not_human = "No reviewed human entry has this name. These are of other organisms.";
    let unreviewed = "No reviewed entry matches. These are unreviewed: no curator checked them.";
    let mention =
        "No entry has this name. These only mention its words, and may be other proteins.";
    [
        (!name.contains(' ')).then(|| search(&[&gene, &organism, REVIEWED], None)),
        Some(search(&[&protein, &organism, REVIEWED], None)),
        may_leave_human.then(|| search(&[&either, REVIEWED], Some(not_human))),
        Some(search(&[&either, &organism], Some(unreviewed))),
        Some(search(&[&words, &organism, REVIEWED], Some(mention))),
        may_leave_human.then(|| search(&[&either], Some(unreviewed))),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Text that UniProt cannot read as a field, an operator or a wildcard.
fn literal(text: &str) -> String {
    let is_operator = ["AND", "OR", "NOT", "TO"].iter().any(|word| text.eq_ignore_ascii_case(word));
    if text.chars().all(|letter| letter.is_ascii_alphanumeric()) && !is_operator {
        return text.into();
    }
    format!("\"{}\"", text.replace(['"', '\\', ':', '*', '?'], " ").trim())
}
