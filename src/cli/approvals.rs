//! `jmcp approvals`: lists the answers that are remembered, and forgets them.

use clap::{Arg, ArgMatches, Command};
use serde_json::json;

use crate::content::hosts::{self, Site};
use crate::error::{Error, Result};
use crate::policy::guards::{Remembered, Standing};

pub const COMMAND: &str = "approvals";

pub fn add_to(command: Command) -> Command {
    command.arg(
        Arg::new("forget").long("forget").value_name("SITE").help("Ask about this site again, or about all"),
    )
}

pub fn run(matches: &ArgMatches, json: bool) -> Result<String> {
    let file =
        Remembered::of_user().ok_or_else(|| Error::File("This user has no folder for approvals.".into()))?;
    match matches.get_one::<String>("forget").map(|site| site.trim()) {
        Some("all") => file.change(|sites| sites.clear())?,
        Some(given) => {
            let site = Site::of(given).or_else(|| Some(Site::of_host(&hosts::canonical(given)?)));
            let known = file.all()?;
            let site = site.filter(|site| known.contains_key(site.as_str())).ok_or_else(|| {
                Error::Input(format!(
                    "Nothing is remembered for {given:?}. `jmcp approvals` lists the sites."
                ))
            })?;
            file.change(|sites| sites.retain(|other, _| other != site.as_str()))?;
        }
        None => {}
    }
    let sites = file.all()?;
    let line = |(site, standing): (&String, &Standing)| match standing {
        Standing::Never => format!("{site}: denied"),
        Standing::Visit => format!("{site}: may be opened"),
        Standing::Write => format!("{site}: may be opened and changed"),
    };
    Ok(match sites.iter().map(line).collect::<Vec<_>>() {
        _ if json => json!({"sites": sites}).to_string(),
        lines if lines.is_empty() => "no answer is remembered".into(),
        lines => lines.join("\n"),
    })
}
