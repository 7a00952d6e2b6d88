//! Names a file for the browser.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

/// The value of `Content-Disposition`. `disposition` is `inline` or `attachment`.
pub fn content_disposition(disposition: &str, file_name: &str) -> String {
    format!("{disposition}; filename*=UTF-8''{}", utf8_percent_encode(file_name, NON_ALPHANUMERIC))
}
