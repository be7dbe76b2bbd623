// The printed report, from blocks that are already shared out among its pages.
#import "blocks.typ": *
#let report = json(bytes(sys.inputs.content))
#set document(title: report.title)
#show: house-style
#set page(paper: "a4", margin: (x: (210mm - text-width) / 2, top: 16mm, bottom: 281mm - text-height))
#set page(footer: context sans(6.5pt, fill: grey, grid(
  columns: (1fr, auto),
  column-gutter: 2em,
  report.footer, [Page #counter(page).display("1 of 1", both: true)],
)))

#if report.front != () {
  place(scale(report.factor * 100%, origin: top + left, reflow: true, front-page(report.front, report.factor)))
  if report.pages != () { pagebreak() }
}
#report.pages.map(draw-all).join(pagebreak())
