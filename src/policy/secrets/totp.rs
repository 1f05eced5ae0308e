//! One-time codes, as RFC 6238 defines them.

use std::time::Duration;

use data_encoding::BASE32_NOPAD;
use ring::hmac;
use url::Url;

use crate::timing::TIMING;

pub struct Totp {
    /// As the secret spells it.
    pub spelled_key: String,
    key: hmac::Key,
    digits: u32,
    period: u64,
}

impl Totp {
    /// `secret` is a key in base32, or an `otpauth://totp/` URI.
    pub fn parse(secret: &str) -> Option<Self> {
        let uri = Url::parse(secret).ok().filter(|uri| uri.scheme() == "otpauth");
        uri.as_ref().is_none_or(|uri| uri.host_str() == Some("totp")).then_some(())?;
        let field =
            |name: &str| Some(uri.as_ref()?.query_pairs().find(|(key, _)| key == name)?.1.into_owned());
        let spelled_key = if uri.is_some() { field("secret")? } else { secret.into() };
        let mut base32 = BASE32_NOPAD.specification();
        base32.check_trailing_bits = false;
        let letters = spelled_key.to_uppercase().replace([' ', '-', '='], "");
        let key = base32.encoding().ok()?.decode(letters.as_bytes()).ok().filter(|key| !key.is_empty())?;
        let algorithm = match field("algorithm").unwrap_or("SHA1".into()).to_uppercase().as_str() {
            "SHA1" => hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY,
            "SHA256" => hmac::HMAC_SHA256,
            "SHA512" => hmac::HMAC_SHA512,
            _ => return None,
        };
        Some(Self {
            spelled_key,
            key: hmac::Key::new(algorithm, &key),
            digits: field("digits")
                .map_or(Some(6), |digits| digits.parse().ok().filter(|digits| (6..=9).contains(digits)))?,
            period: field("period").map_or(Some(30), |period| {
                period.parse().ok().filter(|period| (1..=3600).contains(period))
            })?,
        })
    }

    /// `now` is the time since 1970.
    pub fn code(&self, now: Duration) -> String {
        let tag = hmac::sign(&self.key, &(now.as_secs() / self.period).to_be_bytes());
        let hash = tag.as_ref();
        let at = usize::from(hash[hash.len() - 1] & 15);
        let number = u32::from_be_bytes([hash[at] & 0x7f, hash[at + 1], hash[at + 2], hash[at + 3]]);
        format!("{:01$}", number % 10u32.pow(self.digits), self.digits as usize)
    }

    /// Until the next code, if the present one would run out before the site has it.
    pub fn delay(&self, now: Duration) -> Duration {
        let period = Duration::from_secs(self.period);
        let left = period - Duration::new(now.as_secs() % self.period, now.subsec_nanos());
        if left < TIMING.code_margin.min(period / 3) { left } else { Duration::ZERO }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_those_of_the_rfc_and_none_is_sent_in_its_last_seconds() {
        let key = |length| BASE32_NOPAD.encode(&b"1234567890".repeat(7)[..length]);
        for (algorithm, length, code) in
            [("SHA1", 20, "07081804"), ("sha256", 32, "68084774"), ("SHA512", 64, "25091201")]
        {
            let uri = format!("otpauth://totp/a?secret={}&digits=8&algorithm={algorithm}", key(length));
            assert_eq!(Totp::parse(&uri).unwrap().code(Duration::from_secs(1_111_111_109)), code);
        }
        let spaced = Totp::parse("gezd gnbv gy3t qojq gezd gnbv gy3t qojq").unwrap();
        assert_eq!(spaced.code(Duration::from_secs(59)), "287082");
        assert_eq!([60, 84, 87].map(|now| spaced.delay(Duration::from_secs(now)).as_secs()), [0, 0, 3]);
        for wrong in
            ["", "not base32!", "otpauth://hotp/a?secret=AAAA", "otpauth://totp/a?secret=AAAA&period=0"]
        {
            assert!(Totp::parse(wrong).is_none(), "{wrong}");
        }
    }
}

#[cfg(test)]
mod fuzz {
    use proptest::prelude::*;

    use super::*;
    use crate::content::fuzzing::{damaged_text, seeded};

    const SAMPLES: &[&str] =
        &["otpauth://totp/a:b?secret=GEZDGNBV&digits=8&algorithm=SHA256&period=60", "gezd gnbv-gy3t qojq=="];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_key_that_is_taken_gives_a_code_of_its_length(text in damaged_text(SAMPLES), now: u32) {
            if let Some(totp) = Totp::parse(&text) {
                let now = Duration::from_secs(now.into());
                prop_assert_eq!(totp.code(now).len(), totp.digits as usize);
                prop_assert!(totp.delay(now) < Duration::from_secs(totp.period));
            }
        }
    }
}
