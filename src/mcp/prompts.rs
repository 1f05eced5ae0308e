//! Prompts that a person picks from a client's menu.

use rmcp::ErrorData;
use rmcp::model::{GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, Role};

struct Recipe {
    name: &'static str,
    about: &'static str,
    /// Each with its description, and whether it is required.
    arguments: &'static [(&'static str, &'static str, bool)],
    text: &'static str,
}

const URL: (&str, &str, bool) = ("url", "The page to start at", true);

const RECIPES: &[Recipe] = &[
    Recipe {
        name: "read_page",
        about: "Summarise a page, or answer a question from it.",
        arguments: &[URL, ("question", "What to find out", false)],
        text: "Read the page with the markdown tool. If there is a question, give its key words as query and answer \
            it. Otherwise set main and summarise the page. Say so if the page does not hold the answer.",
    },
    Recipe {
        name: "fill_form",
        about: "Fill in a form, and stop before sending it.",
        arguments: &[URL, ("details", "What to enter, in any wording", true)],
        text: "Open the page with goto, and fill in its form from the details with one batch. Invent no value: ask \
            for what is required and missing. Show me what the fields hold, and submit only when I agree.",
    },
    Recipe {
        name: "debug_page",
        about: "Find out why a page does not work.",
        arguments: &[URL, ("problem", "What goes wrong, and after which steps", false)],
        text: "Open the page with goto and reproduce the problem. Read console with level error, and \
            network_requests with filter failed and then with the id of each that matters. Report the likely \
            cause with its evidence.",
    },
];

pub fn list() -> Vec<Prompt> {
    let argument = |&(name, about, required): &(&str, &str, bool)| {
        PromptArgument::new(name).with_description(about).with_required(required)
    };
    let prompt = |recipe: &Recipe| {
        Prompt::new(recipe.name, Some(recipe.about), Some(recipe.arguments.iter().map(argument).collect()))
    };
    RECIPES.iter().map(prompt).collect()
}

pub fn get(name: &str, given: &JsonObject) -> Result<GetPromptResult, ErrorData> {
    let recipe = RECIPES.iter().find(|recipe| recipe.name == name);
    let recipe = recipe.ok_or_else(|| ErrorData::invalid_params("There is no prompt of that name.", None))?;
    let mut text = format!("{}\n", recipe.text);
    for (name, _, required) in recipe.arguments {
        match given.get(*name).and_then(|value| value.as_str()).filter(|value| !value.trim().is_empty()) {
            Some(value) => text += &format!("\n{name}: {value}"),
            None if *required => return Err(ErrorData::invalid_params(format!("{name} is required."), None)),
            None => {}
        }
    }
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).with_description(recipe.about))
}
