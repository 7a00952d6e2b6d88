//! Bytes become text, whichever encoding they were saved in.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::{ConvertError, Converted};

/// The detector is slow, and sure of itself long before this many bytes.
const DETECTION_BYTES: usize = 1 << 20;

pub(crate) struct Decoded {
    pub text: String,
    pub warnings: Vec<String>,
}

pub(crate) fn read_plain(bytes: &[u8]) -> Result<Converted, ConvertError> {
    let Decoded { text, warnings } = decode(bytes, || None)?;
    Ok(Converted { markdown: text, warnings, ..Default::default() })
}

pub(crate) fn read_markdown(bytes: &[u8]) -> Result<Converted, ConvertError> {
    let plain = read_plain(bytes)?;
    let first_line = plain.markdown.trim_start().split(['\r', '\n']).next();
    let title = first_line.and_then(|line| line.strip_prefix("# ")).map(str::to_owned);
    Ok(Converted { title, ..plain })
}

/// A byte order mark decides, then valid UTF-8, then the encoding that the file `declares`, which
/// is often stale once an editor has saved it again, and last the detector.
pub(crate) fn decode(
    bytes: &[u8],
    declares: impl FnOnce() -> Option<&'static Encoding>,
) -> Result<Decoded, ConvertError> {
    let encoding = Encoding::for_bom(bytes)
        .map(|(encoding, _)| encoding)
        .or_else(|| str::from_utf8(bytes).is_ok().then_some(UTF_8))
        .or_else(declares)
        .unwrap_or_else(|| detect(bytes));
    let (text, had_errors) = encoding.decode_with_bom_removal(bytes);
    if is_binary(&text) {
        return Err(ConvertError::NotText);
    }
    let warning = had_errors
        .then(|| format!("some bytes are not valid {} and were replaced by �", encoding.name()));
    Ok(Decoded { text: text.into_owned(), warnings: warning.into_iter().collect() })
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + DETECTION_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}

/// A tenth of compressed or random bytes are control codes that no text uses. A few stray ones,
/// and the NULs that pad a file's end, do not make a file binary.
fn is_binary(text: &str) -> bool {
    let text = text.trim_end_matches('\0');
    let controls = text.bytes().filter(|byte| matches!(byte, 0..=7 | 14..=26 | 28..=31)).count();
    controls > 3 && controls * 33 > text.chars().count()
}

#[cfg(test)]
mod tests {
    use encoding_rs::WINDOWS_1252;

    use crate::{ConvertError, Format, convert};

    const TEXT: &str = "# Déjà vu\n\nL’œuvre coûte 15,50 € *hors* taxes | <b>.\n";

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let windows = TEXT.replace('\n', "\r\n");
        let marked = format!("\u{feff}{windows}");
        let savings: [Vec<u8>; 5] = [
            TEXT.into(),
            WINDOWS_1252.encode(&windows).0.into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into(),
        ];
        for bytes in savings {
            assert_eq!(convert(Format::Text, &bytes).unwrap().markdown, TEXT);
            assert_eq!(convert(Format::Markdown, &bytes).unwrap().title.unwrap(), "Déjà vu");
        }
    }

    #[test]
    fn binary_data_is_refused_but_a_stray_nul_is_not() {
        let every_byte: Vec<u8> = (0..=255).collect();
        assert_eq!(convert(Format::Text, &every_byte), Err(ConvertError::NotText));
        assert_eq!(convert(Format::Text, b"a\0b\0\0\0\0\0\0").unwrap().markdown, "ab\n");
    }

    #[test]
    fn invalid_bytes_are_reported() {
        let converted = convert(Format::Text, b"\xef\xbb\xbfcaf\xe9 noir").unwrap();
        assert_eq!(converted.warnings, ["some bytes are not valid UTF-8 and were replaced by �"]);
    }

    #[test]
    fn a_blank_file_is_refused() {
        for bytes in [&b""[..], b" \r\n\t", b"\xef\xbb\xbf"] {
            assert_eq!(convert(Format::Text, bytes), Err(ConvertError::NoText));
        }
    }
}
