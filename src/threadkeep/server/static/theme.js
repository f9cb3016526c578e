// Light or dark: the system's choice, unless the reader has picked the other.

const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
}

export function switchTheme() {
  const other = (localStorage.getItem("theme") ?? system()) === "dark" ? "light" : "dark";
  if (other === system()) localStorage.removeItem("theme");
  else localStorage.setItem("theme", other);
  applyTheme();
}
