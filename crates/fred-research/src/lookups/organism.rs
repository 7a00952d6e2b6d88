//! An organism, by whichever of its names a model knows.

use crate::pattern;

/// Scientific name, NCBI taxon, common names.
const KNOWN: [(&str, u32, &[&str]); 13] = [
    ("Homo sapiens", 9606, &["human", "humans"]),
    ("Mus musculus", 10090, &["mouse", "mice", "murine"]),
    ("Rattus norvegicus", 10116, &["rat", "rats"]),
    ("Danio rerio", 7955, &["zebrafish"]),
    ("Drosophila melanogaster", 7227, &["fruit fly", "fly", "drosophila"]),
    ("Caenorhabditis elegans", 6239, &["worm"]),
    ("Gallus gallus", 9031, &["chicken"]),
    ("Bos taurus", 9913, &["cow", "cattle", "bovine"]),
    ("Sus scrofa", 9823, &["pig", "porcine"]),
    ("Canis familiaris", 9615, &["dog", "canine", "canis lupus familiaris"]),
    ("Arabidopsis thaliana", 3702, &["arabidopsis"]),
    ("Saccharomyces cerevisiae", YEAST, &["yeast", "baker's yeast", "budding yeast"]),
    ("Escherichia coli", E_COLI, &[]),
];
const YEAST: u32 = 4932;
const E_COLI: u32 = 562;

pub(super) struct Organism {
    /// The scientific name if it is known, else what the model wrote.
    pub name: String,
    pub taxon: Option<u32>,
    pub is_known: bool,
}

impl Organism {
    pub fn named_or_human(text: Option<&str>) -> Self {
        let text = text.unwrap_or("human");
        let spelling = text.to_lowercase();
        let numbered = pattern!(r"^(?:ncbi|taxon|taxonomy|tax|tx|id|[ :_])*([0-9]+)$");
        let number = numbered.captures(&spelling).and_then(|found| found[1].parse().ok());
        let is_named = |name: &str, (scientific, taxon, common): &(&str, u32, &[&str])| {
            let scientific = scientific.to_lowercase();
            let species = scientific.split(' ').next_back().unwrap_or_default();
            name == scientific
                || name == taxon.to_string()
                || common.contains(&name)
                || name.replace(['.', ' '], "") == format!("{}{species}", &scientific[..1])
        };
        // `Homo sapiens (Human)` is one name twice, but `E. coli (strain K12)` says more.
        let names = spelling.split(['(', ')']).map(str::trim).filter(|name| !name.is_empty());
        let known = KNOWN.iter().find(|known| {
            number == Some(known.1) || names.clone().all(|name| is_named(name, known))
        });
        match known {
            Some(&(name, taxon, _)) => {
                Self { name: name.into(), taxon: Some(taxon), is_known: true }
            }
            None => Self { name: text.into(), taxon: number, is_known: false },
        }
    }

    /// A microbe's proteins are filed under its strains, and not under its own taxon.
    pub fn may_have_strains(&self) -> bool {
        !self.is_known || matches!(self.taxon, Some(YEAST | E_COLI))
    }
}
