//! A picture for a model. It travels inside the request: nothing fetches a URL for it.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize, Serializer};

const MEDIA_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/webp", "image/gif"];

/// A `data:` URL that is known to hold base64 of a supported type and size.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Image {
    url: Arc<str>,
    #[serde(skip)]
    media_type: &'static str,
    data_start: usize,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ImageError {
    #[error("an image is a base64 data: URL of a PNG, JPEG, WebP or GIF; links are not fetched")]
    Unsupported,
    #[error("an image is at most {} MiB; make it smaller", Image::MAX_BYTES >> 20)]
    TooLarge,
}

impl Image {
    pub const MAX_BYTES: usize = 4 << 20;

    pub fn data_url(&self) -> &str {
        &self.url
    }

    pub fn media_type(&self) -> &'static str {
        self.media_type
    }

    pub fn base64(&self) -> &str {
        &self.url[self.data_start..]
    }
}

impl TryFrom<String> for Image {
    type Error = ImageError;

    fn try_from(url: String) -> Result<Self, ImageError> {
        let parts = url.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
        let (given, data) = parts.ok_or(ImageError::Unsupported)?;
        let media_type = MEDIA_TYPES.into_iter().find(|known| known.eq_ignore_ascii_case(given));
        match (media_type, BASE64_STANDARD.decode(data).map(|bytes| bytes.len())) {
            (Some(media_type), Ok(1..=Self::MAX_BYTES)) => {
                Ok(Self { media_type, data_start: url.len() - data.len(), url: url.into() })
            }
            (Some(_), Ok(1..)) => Err(ImageError::TooLarge),
            _ => Err(ImageError::Unsupported),
        }
    }
}

impl Serialize for Image {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.url)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_small_inline_pictures_are_images() {
        let image = Image::try_from("data:image/PNG;base64,AAAA".to_owned()).unwrap();
        assert_eq!((image.media_type(), image.base64()), ("image/png", "AAAA"));
        for url in
            ["https://site.example/a.png", "data:text/html;base64,AAAA", "data:image/png;base64,?"]
        {
            assert_eq!(Image::try_from(url.to_owned()), Err(ImageError::Unsupported), "{url}");
        }
        let of_size =
            |bytes| format!("data:image/gif;base64,{}", BASE64_STANDARD.encode(vec![0; bytes]));
        assert!(Image::try_from(of_size(Image::MAX_BYTES)).is_ok());
        assert_eq!(Image::try_from(of_size(Image::MAX_BYTES + 1)), Err(ImageError::TooLarge));
    }
}
