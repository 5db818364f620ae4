// Takes the token from the link, from the browser's storage or from a form, and asks whose it is.

import { get, session } from "./api.js";
import { $, fill, problem } from "./dom.js";

const WRONG_PAGE = {
  admin: "This is the admin's token. This page takes a user's own.",
  user: "This is a user's token. It signs in to the phone page, at /phone.",
  object: "This is an object's token. It only works with the API.",
};

const tokenIn = (link) => new URLSearchParams(link.split("#")[1]).get("token");

async function identify(token, kind) {
  if (!/^[!-~]+$/.test(token)) throw new Error("This is not a token.");
  session.token = token;
  const me = await get("me");
  if (me.kind !== kind) throw new Error(WRONG_PAGE[me.kind]);
  return me;
}

function askForToken(tried = "", error = null) {
  const form = $("#sign-in form");
  $("#sign-in").hidden = false;
  fill(form.querySelector("output"), error && problem(error));
  form.token.value = tried;
  form.token.select();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(tokenIn(form.token.value) ?? form.token.value.trim());
    };
  });
}

/** Resolves to `{kind, id}` once a token of this kind is given. Until then only the form shows. */
export async function signIn(kind, storage) {
  const key = `smartsan ${kind} ${location.pathname}`;
  let token = tokenIn(location.hash);
  if (token !== null) history.replaceState(null, "", location.pathname);
  addEventListener("hashchange", () => tokenIn(location.hash) && location.reload());
  token ??= storage.getItem(key) ?? (await askForToken());
  let me;
  while (!me) {
    try {
      me = await identify(token, kind);
    } catch (error) {
      token = await askForToken(token, error);
    }
  }
  storage.setItem(key, token);
  session.onRevoked = $("#sign-out").onclick = () => {
    storage.removeItem(key);
    location.reload();
  };
  $("#sign-in").remove();
  $("#app").hidden = false;
  return me;
}
