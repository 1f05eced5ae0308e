use crate::harness::Agent;

on_every_engine!(an_effect_is_the_change_alone);

fn an_effect_is_the_change_alone(a: &Agent) {
    a.open("effects/counter");
    a.click("Add one").has("~ \"Total 1\"").lacks("Stock");
}
