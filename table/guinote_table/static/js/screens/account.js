// Creating an account, logging in and out, and changing the password.

import { api, request, server } from "../api.js";
import { h, refresh, show } from "../dom.js";
import { attempt, choice, confirmed, dialog, panel, toast } from "../widgets.js";
import { decimal, errorText, t } from "../words.js";

const field = (name, words, autocomplete, value) =>
  h(
    "label.stack",
    t(`profile.${words}`),
    h("input", {
      name,
      value,
      autocomplete,
      type: name === "name" ? "text" : "password",
      autocapitalize: "off",
    }),
  );

const newPassword = (words) => [
  field("password", words, "new-password"),
  field("again", "again", "new-password"),
  h("p.warning", t("profile.no_recovery")),
];

/** With one button, so that Enter cannot mean another. Refusals stay in the form, in the page's language. */
function form(fields, verb, submit) {
  const fault = h("p.fault", { role: "alert" });
  const button = h("button.primary", t(`profile.${verb}`));
  const onsubmit = attempt(async ({ target }) => {
    const values = Object.fromEntries(new FormData(target));
    show(fault);
    show(button, h("i.spinner"), t("profile.working"));
    try {
      if ("again" in values && values.again !== values.password) throw { error: "passwords_differ" };
      await submit(values);
    } catch (failure) {
      if (!failure.error) throw failure;
      show(fault, errorText(failure)).scrollIntoView({ block: "center" });
    } finally {
      show(button, t(`profile.${verb}`));
    }
  });
  return h("form.stack", { onsubmit }, fields, fault, button);
}

async function become(path, credentials) {
  await request("POST", path, credentials);
  server.me = null;
  refresh();
}

async function logIn({ name, password }) {
  try {
    await become("login", { name, password, ask_first: true });
  } catch (failure) {
    if (failure.error !== "would_lose") throw failure;
    const { matches, standing } = failure.details;
    const losses = [
      t("profile.comes_along"),
      standing && t("profile.loses_rating", { rating: decimal(standing.rating) }),
      matches > 0 && t("profile.loses_matches", { matches }),
    ];
    if (await confirmed(losses, t("profile.login"))) await become("login", { name, password });
  }
}

const loginForm = (name) =>
  form(
    [field("name", "name", "username", name), field("password", "password", "current-password")],
    "login",
    logIn,
  );

const GUEST_FORMS = {
  register: () => [
    h("p", t("profile.keep")),
    form([field("name", "name", "username"), newPassword("password")], "register", ({ name, password }) =>
      become("register", { name, password }),
    ),
  ],
  login: () => [h("p", t("profile.brings")), loginForm()],
};

export function loggedOutScreen(refusal) {
  const asGuest = h("button", { onclick: attempt(() => become("logout")) }, t("profile.as_guest"));
  return h(
    ".page.narrow",
    h("header", h("h1", t("profile.login"))),
    panel(null, h("p", errorText(refusal)), loginForm(refusal.details.name), asGuest),
  );
}

function changePassword() {
  const fields = [field("old", "old_password", "current-password"), newPassword("new_password")];
  const submit = async ({ old, password }) => {
    await api("POST", "password", { old, new: password });
    box.close();
    toast(t("profile.changed"));
  };
  const box = dialog(t("profile.change"), form(fields, "change", submit));
}

export function accountPanel({ name }) {
  if (name) {
    const buttons = [
      h("button", { onclick: changePassword }, t("profile.change")),
      h("button", { onclick: attempt(() => become("logout")) }, t("profile.logout")),
    ];
    return panel(t("profile.account"), h("p", t("profile.named")), h("footer", buttons));
  }
  const content = h(".stack", GUEST_FORMS.register());
  const pick = (kind) => show(content, GUEST_FORMS[kind]());
  const describe = (kind) => t(`profile.want_${kind}`);
  return panel(
    null,
    choice(t("profile.account"), Object.keys(GUEST_FORMS), "register", pick, describe),
    content,
  );
}
