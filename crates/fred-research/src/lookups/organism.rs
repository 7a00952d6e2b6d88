//! An organism, by whichever of its names a model knows.

/// Common name, scientific name, NCBI taxon. Microbes have no taxon here, because their proteins
/// are filed under strains, which only a search by name reaches.
const KNOWN: [(&str, &str, Option<u32>); 13] = [
    ("human", "Homo sapiens", Some(9606)),
    ("mouse", "Mus musculus", Some(10090)),
    ("rat", "Rattus norvegicus", Some(10116)),
    ("zebrafish", "Danio rerio", Some(7955)),
    ("fruit fly", "Drosophila melanogaster", Some(7227)),
    ("c. elegans", "Caenorhabditis elegans", Some(6239)),
    ("chicken", "Gallus gallus", Some(9031)),
    ("cow", "Bos taurus", Some(9913)),
    ("pig", "Sus scrofa", Some(9823)),
    ("dog", "Canis familiaris", Some(9615)),
    ("arabidopsis", "Arabidopsis thaliana", Some(3702)),
    ("yeast", "Saccharomyces cerevisiae", None),
    ("e. coli", "Escherichia coli", None),
];

pub(super) struct Organism {
    /// The scientific name if it is known, else what the model wrote.
    pub name: String,
    pub taxon: Option<u32>,
}

impl Organism {
    pub fn named_or_human(text: Option<&str>) -> Self {
        let text = text.unwrap_or("human");
        let number = text.parse().ok();
        let known = KNOWN.into_iter().find(|(common, scientific, taxon)| {
            text.eq_ignore_ascii_case(common)
                || text.eq_ignore_ascii_case(scientific)
                || (number.is_some() && number == *taxon)
        });
        match known {
            Some((_, name, taxon)) => Self { name: name.into(), taxon },
            None => Self { name: text.into(), taxon: number },
        }
    }
}
