//! `pubchem_lookup`: a compound by name or by CID.

use std::time::Duration;

use fred_sdk::{ErrorClass, ToolResult};
use reqwest::StatusCode;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Database, Service, Site, comma_separated, distinct, invalid_argument};
use crate::{
    arguments, pattern,
    record::Record,
    upstream::{Call, Credentials, Request},
};

const SERVICE: Service = Service {
    name: "PubChem",
    setting: "endpoints.pubchem",
    public_url: Some("https://pubchem.ncbi.nlm.nih.gov/rest/pug/compound"),
    interval: Duration::from_millis(220),
};
/// PubChem's name for each property, and ours.
const PROPERTIES: [(&str, &str); 12] = [
    ("Title", "name"),
    ("MolecularFormula", "formula"),
    ("MolecularWeight", "molecular_weight"),
    ("MonoisotopicMass", "monoisotopic_mass"),
    ("InChIKey", "inchikey"),
    ("XLogP", "xlogp"),
    ("TPSA", "tpsa"),
    ("HBondDonorCount", "h_bond_donors"),
    ("HBondAcceptorCount", "h_bond_acceptors"),
    ("IUPACName", "iupac_name"),
    ("SMILES", "smiles"),
    ("ConnectivitySMILES", "connectivity_smiles"),
];
const MAX_COMPOUNDS: usize = 10;
const MAX_PROPERTY_BYTES: usize = 2000;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// One compound's exact name or synonym (caffeine), CAS number or InChIKey, or up to 10 PubChem
    /// CIDs separated by commas.
    #[serde(deserialize_with = "arguments::text")]
    query: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Answer {
    property_table: Table,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Table {
    properties: Vec<Compound>,
}

#[derive(Deserialize)]
struct Compound {
    #[serde(rename = "CID")]
    cid: u64,
    #[serde(flatten)]
    properties: Map<String, Value>,
}

pub(super) fn database(site: &Site) -> Database {
    let endpoint = site.settings.endpoints.pubchem.as_ref();
    let tool = site.access(&SERVICE, endpoint, Credentials::default()).tool(
        "pubchem_lookup",
        "Look up a chemical compound in PubChem: CID, formula, molecular weight (g/mol), SMILES, \
         InChIKey, IUPAC name, XLogP, polar surface area and hydrogen bonding. Cite the CID.",
        look_up,
    );
    Database { name: SERVICE.name, tool, known_query: "aspirin" }
}

async fn look_up(call: Call, Arguments { query }: Arguments) -> ToolResult {
    let wanted = PROPERTIES.map(|(name, _)| name).join(",");
    let by = |kind, key: &str| Request::to(&[kind, key, "property", &wanted, "JSON"]);
    let request = match arguments::listed_numbers(&query, &["pubchem", "cids", "cid"]).map(distinct)
    {
        Some(cids) if cids.len() > MAX_COMPOUNDS => {
            return Err(invalid_argument(format!("ask for {MAX_COMPOUNDS} CIDs at most")));
        }
        Some(cids) => by("cid", &comma_separated(&cids)),
        None if pattern!("^[A-Z]{14}-[A-Z]{10}-[A-Z]$").is_match(&query) => by("inchikey", &query),
        // In a path, PubChem reads even an encoded slash as syntax.
        None => Request::to(&["name", "property", &wanted, "JSON"]).post_form("name", &query),
    };
    let reply = call.send(request).await?;

    let body = Record::lookup(SERVICE.name, &query);
    let is_fault =
        |status, code| reply.failure_text(status, "/Fault/Code").as_deref() == Some(code);
    if is_fault(StatusCode::NOT_FOUND, "PUGREST.NotFound") {
        return Ok(body.nothing(
            "No compound has exactly this name or identifier. A formula, a SMILES, an InChI or a \
             list of names is not searched for.",
        ));
    }
    if is_fault(StatusCode::BAD_REQUEST, "PUGREST.BadRequest") {
        return Err(reply.refusal(ErrorClass::InvalidArgument));
    }
    let rows = reply.json::<Answer>()?.property_table.properties;
    if rows.is_empty() {
        return Err(reply.wrong_shape("a table with no rows"));
    }
    // An unknown CID comes back as a row that holds only itself.
    let (unknown, known): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|row| row.properties.is_empty());
    Ok(body
        .with("not_found", distinct(unknown.iter().map(|row| row.cid)))
        .with("total", known.len())
        .results(known.iter().take(MAX_COMPOUNDS).map(Compound::record)))
}

impl Compound {
    fn record(&self) -> Record {
        let start = Record::default().with("cid", self.cid);
        let record = PROPERTIES.iter().fold(start, |record, (theirs, ours)| {
            match self.properties.get(*theirs) {
                // Masses come as text, and stay so: their trailing zeros are significant.
                Some(Value::String(text)) => {
                    record.with_uncut(ours, Some(text), MAX_PROPERTY_BYTES)
                }
                Some(Value::Number(number)) => record.with(ours, number),
                _ => record,
            }
        });
        record.with("url", format!("https://pubchem.ncbi.nlm.nih.gov/compound/{}", self.cid))
    }
}
