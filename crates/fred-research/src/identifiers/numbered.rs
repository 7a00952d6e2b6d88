//! PMIDs and CIDs. They are bare numbers, so only a label, a link or a column heading tells them.

use super::{Identifier, IdentifierKind, Sighting};
use crate::pattern;

/// Any shorter number is likelier to be a year or a count, unless its label says otherwise.
const TELLING_DIGITS: usize = 5;
/// Nobody writes a quantity this long without separators.
const CERTAIN_DIGITS: usize = 7;

struct Label {
    kind: IdentifierKind,
    is_plural: bool,
    /// Only the database's name, as in `PubMed:123`, but also in `PubMed: 12 hits`.
    is_vague: bool,
    end: usize,
}

pub(super) fn find(text: &str) -> Vec<Sighting> {
    let mut found = in_links(text);
    found.extend(labels(text).flat_map(|label| after_label(text, &label)));
    found.extend(in_columns(text));
    found
}

fn in_links(text: &str) -> Vec<Sighting> {
    let links = pattern!(
        r"(?ix-u)
            (?: pubmed\.ncbi\.nlm\.nih\.gov | ncbi\.nlm\.nih\.gov/pubmed | pubmed\.gov
              | europepmc\.org/(?:abstract|article)/med ) / (?<pmid> \d+ ) \b
          | pubchem\.ncbi\.nlm\.nih\.gov/compound/ (?<cid> \d+ ) \b (?<name> [-%] )?"
    );
    // A compound's page also goes by its name, such as 5-Fluorouracil.
    let found =
        links.captures_iter(text).filter(|link| link.name("name").is_none()).filter_map(|link| {
            let pmid = link.name("pmid").map(|number| (IdentifierKind::PubMed, number));
            let (kind, number) =
                pmid.or(link.name("cid").map(|number| (IdentifierKind::PubChem, number)))?;
            Some(sighting(kind, number.start(), number.as_str()))
        });
    found.collect()
}

fn labels(text: &str) -> impl Iterator<Item = Label> {
    let labels = pattern!(
        r"(?ix-u) \b (?:
            (?: (?<pmid> pmid | pubmed \x20? id (?:entifier)? )
              | cid | pubchem \x20? (?: c?id (?:entifier)? | compound (?: \x20 c?id )? )
            ) (?<plural> s | \(s\) )?
          | (?<pubmed> pubmed )
        )"
    );
    labels.captures_iter(text).filter_map(|found| {
        let end = found.get_match().end();
        let is_vague = found.name("pubmed").is_some();
        let is_pubmed = is_vague || found.name("pmid").is_some();
        let kind = if is_pubmed { IdentifierKind::PubMed } else { IdentifierKind::PubChem };
        let label = Label { kind, is_plural: found.name("plural").is_some(), is_vague, end };
        (!text[end..].starts_with(|next: char| next.is_ascii_alphabetic())).then_some(label)
    })
}

/// The number after a label, and the rest of the list that it starts.
fn after_label(text: &str, label: &Label) -> Vec<Sighting> {
    let first = pattern!(
        r#"(?ix) ^ [\x20:=\#*`"|()\[-]*
            (?: # As in: the CID of acetic acid is 176.
                (?: (?: of | for ) (?: \x20 [^\x20\n]* [a-z] [^\x20\n,;.:]* ){1,4}? (?: \x20 (?: is | are ) | : )
                  | is | are | was | est | ist | es | of | number | no\. | n° ) [\x20:*`\[]+
              | [为是] [\x20:*`\[]* )?
            (?: \n \s* (?: [-*•] | [0-9]+\. ) \x20 [\x20*`\[]* )? ( [0-9]+ )"#
    );
    let next_in_line = pattern!(
        r#"(?ix) ^ [*`"\]]* (?: \x20? \( [^()\n]{0,200} \) )?
            (?: \x20* [,;/&和] \x20* (?: (?: and | or ) \x20+ )?
              | \x20+ (?: and | or | et | ou | und | oder | y ) \x20+
              | \x20* \n \s* (?: [-*•] | [0-9]+\. ) \x20+ )
            [*`"\[]* ( [0-9]+ )"#
    );
    let next_item = pattern!(r"^[^\n]*\n\s*(?:[-*•]|[0-9]+\.) +[*`\[]*([0-9]+)");

    let mut found: Vec<Sighting> = Vec::new();
    let mut position = label.end;
    loop {
        let patterns: &[_] = match found.first() {
            None => &[first],
            // In a list below its label, each number may be followed by what it names.
            Some((start, _)) if text[label.end..*start].contains('\n') => {
                &[next_in_line, next_item]
            }
            Some(_) => &[next_in_line],
        };
        let first_digits = found.first().map(|(_, first)| first.value.len());
        let rest = &text[position..];
        let mut numbers = patterns.iter().filter_map(|pattern| pattern.captures(rest)?.get(1));
        let Some(number) =
            numbers.find(|number| label.accepts(number.len(), first_digits, &rest[number.end()..]))
        else {
            return found;
        };
        found.push(sighting(label.kind, position + number.start(), number.as_str()));
        position += number.end();
    }
}

impl Label {
    /// Whether a number of so many digits, with `rest` after it, is one of this label's.
    fn accepts(&self, digits: usize, first_digits: Option<usize>, rest: &str) -> bool {
        if digits >= CERTAIN_DIGITS {
            return true;
        }
        // A decimal, a percentage, a word such as 5-HT, or a citation such as CID 2019;68(1).
        if pattern!(r"^(\.[0-9]| ?%|-?[A-Za-z]|;[0-9]{1,3}[:(])").is_match(rest) {
            return false;
        }
        let is_counted = pattern!(
            r"(?i)^ (hits|results|papers|articles|records|patients|others?|more|k?Da|g/mol|[mnµ]?[gM])\b"
        );
        let is_named_alone = first_digits.is_none() && !self.is_plural && !self.is_vague;
        if !is_named_alone && is_counted.is_match(rest) {
            return false;
        }
        match (first_digits, self.kind) {
            (None, _) => !self.is_vague || digits >= TELLING_DIGITS,
            (Some(first), IdentifierKind::PubMed) => digits >= first.min(TELLING_DIGITS),
            (Some(first), _) => self.is_plural || digits >= first.min(TELLING_DIGITS - 1),
        }
    }
}

/// The numbers in the columns of Markdown tables whose heading is a label.
fn in_columns(text: &str) -> Vec<Sighting> {
    let mut found = Vec::new();
    let mut columns: Option<Vec<Option<IdentifierKind>>> = None;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let cells = line.trim().trim_matches('|').split('|');
        match &columns {
            _ if !line.contains('|') => columns = None,
            None => columns = Some(cells.map(kind_of_column).collect()),
            Some(kinds) => {
                for (cell, kind) in
                    cells.zip(kinds).filter_map(|(cell, kind)| Some((cell, (*kind)?)))
                {
                    let label = Label { kind, is_plural: true, is_vague: false, end: 0 };
                    let start = offset + line.find(cell).unwrap_or_default();
                    found.extend(
                        after_label(cell, &label).into_iter().map(|(at, id)| (start + at, id)),
                    );
                }
            }
        }
        offset += line.len();
    }
    found
}

fn kind_of_column(heading: &str) -> Option<IdentifierKind> {
    let heading = heading.trim_matches([' ', '*', '`']);
    let ends_it = |label: &Label| matches!(&heading[label.end..], "" | ")");
    labels(heading).find(|label| !label.is_vague && ends_it(label)).map(|label| label.kind)
}

fn sighting(kind: IdentifierKind, start: usize, number: &str) -> Sighting {
    let significant = number.trim_start_matches('0');
    (
        start,
        Identifier { kind, value: if significant.is_empty() { "0" } else { significant }.into() },
    )
}
