//! What an answer can hold besides text.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum UiPart {
    Link {
        href: String,
        title: String,
        kind: LinkKind,
    },
    Geo {
        /// A GeoJSON `FeatureCollection`.
        geojson: Value,
        /// The property of a feature that its pop-up shows.
        popup_property: Option<String>,
        fit_bounds: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LinkKind {
    Download,
    Open,
    Cite,
}
