// Small helpers for both pages. Users' text only ever becomes text nodes.

export const element = (id) => document.getElementById(id);
export const clone = (id) => element(id).content.firstElementChild.cloneNode(true);
export const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const count = (things) => things.length.toLocaleString();

export function tell(message, isError = false) {
  element("message").textContent = message;
  element("message").classList.toggle("error", isError);
}

// An event handler that shows its errors to the user.
export const reporting = (action) => async (event) => {
  event?.preventDefault();
  try {
    await action(event);
  } catch (error) {
    tell(error.message, true);
  }
};
