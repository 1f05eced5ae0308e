//! Which hosts a call may open. The filter proxy holds the pages themselves to the same rules.

use url::Url;

use crate::error::{Error, Result};
use crate::launch::Origin;

pub fn admit(origin: &Origin, url: &Url) -> Result<()> {
    if super::view::is_view(url.as_str()) {
        return Err(super::view::refusal());
    }
    match origin.refusal(url.as_str()) {
        Some(why) => {
            Err(Error::Blocked(format!("Nothing was opened: {why}. Only the server's user can change that.")))
        }
        None => Ok(()),
    }
}
