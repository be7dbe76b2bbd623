// The printed report. Every string comes from the JSON document, as text.
#let report = json(bytes(sys.inputs.content))
#let (ink, grey, rule, blue, wash) = (rgb("1c2733"), rgb("566270"), rgb("dde3e9"), rgb("0072b2"), rgb("eef5fa"))
#let sans(size, body, ..style) = text(font: "DejaVu Sans", size: size, ..style, body)

#set document(title: report.title)
#set text(font: "Libertinus Serif", size: 10.5pt, fill: ink, lang: "en")
#set par(leading: 0.55em, spacing: 0.9em)
#set page(paper: "a4", margin: (x: 18mm, top: 16mm, bottom: 19mm), footer: context sans(6.5pt, fill: grey, grid(
  columns: (1fr, auto), column-gutter: 2em,
  [#report.date · #report.footer],
  [Page #counter(page).display("1 of 1", both: true)],
)))
#set heading(numbering: "1")
#show heading: it => sans(11.5pt, weight: "bold", fill: blue, it)
#show figure.caption: it => align(left, block(width: 100%, sticky: it.position == top, sans(7.3pt)[
  *#it.supplement #context it.counter.display().* #it.body
]))
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.where(kind: table): set block(breakable: true)
#set figure(gap: 0.5em)

// Lets a very long word break instead of running into the next cell.
#show regex("[^\s]{28,}"): it => if it.text.match(regex("^[0-9a-f]+$")) != none { it } else {
  it.text.clusters().map(letter => [#letter#sym.zws]).join()
}

#let two-lines(cell) = {
  let (first, ..rest) = cell.split("\n")
  first
  if rest != () { linebreak(); text(size: 0.86em, fill: grey, rest.join(" ")) }
}

#let page-links(ids) = context {
  let number(id) = counter(page).at(label(id)).first()
  ids.dedup(key: number).map(id => link(label(id), text(fill: blue, str(number(id))))).join(", ")
}

#let draw-table(it) = {
  let count = it.columns.len()
  let widths = if it.widths == () { (1.4,) + (1,) * (count - 1) } else { it.widths }
  let body = sans(if count > 6 { 6.9pt } else { 7.4pt }, table(
    columns: widths.map(width => width * 1fr),
    inset: (x: 3.5pt, y: 4pt),
    align: (x, _) => horizon + if x == 0 or x in it.prose { left } else { center },
    stroke: (_, y) => (top: if y == 0 { 0.8pt + ink } else if y == 1 { 0.5pt + ink } else { 0.3pt + rule }),
    table.header(..it.columns.map(name => strong(two-lines(name)))),
    ..it.rows.enumerate().map(((place, row)) => if row.len() == 1 and count > 1 {
      table.header(level: 2, repeat: false, table.cell(colspan: count, fill: wash, strong(row.first())))
    } else {
      let cells = row.map(two-lines)
      let targets = it.links.at(place, default: ())
      if targets != () { cells.at(-1) += [ (p.~#page-links(targets))] }
      cells.zip(row).map(((cell, text)) => table.cell(breakable: text.len() > 600, cell))
    }).flatten(),
    table.hline(stroke: 0.8pt + ink),
  ))
  block(breakable: it.rows.len() > 8, above: 1.1em, below: 1.2em, {
    if it.caption == "" { body } else { figure(body, kind: table, caption: it.caption) }
    if it.note != "" { block(above: 0.5em, sans(6.6pt, fill: grey, it.note)) }
  })
}

#let draw-flow(it) = block(breakable: false, width: 100%, above: 1.1em, below: 1.2em, sans(7.5pt, {
  let boxed(body, ..style) = rect(width: 100%, inset: 5pt, radius: 2pt, stroke: 0.6pt + grey, ..style, body)
  let counted(label) = {
    let (first, ..rest) = label.split("\n")
    boxed[#first \ #strong(rest.join(" "))]
  }
  let rows = ()
  for (place, (stage, excluded)) in it.stages.enumerate() {
    rows += ([], counted(stage), [])
    if it.endings != () or place + 1 < it.stages.len() {
      rows += ([], text(size: 11pt, fill: grey)[↓], if excluded != () {
        boxed(align(left, [*Excluded* \ #excluded.join(linebreak())]), stroke: (paint: grey, thickness: 0.6pt, dash: "dashed"))
      })
    }
  }
  grid(columns: (1.3fr, 1fr, 1.3fr), gutter: 3pt, align: center + horizon, ..rows)
  if it.endings != () { block(above: 4pt, grid(columns: (1fr,) * it.endings.len(), gutter: 6pt, align: center, ..it.endings.map(counted))) }
}))

#let draw-facts(it) = block(breakable: false, grid(
  columns: (1fr,) * calc.min(it.items.len(), 5), gutter: 8pt,
  ..it.items.map(((label, value)) => if it.large {
    [#sans(15pt, weight: "bold", fill: blue, value) \ #sans(7pt, label)]
  } else { [#sans(6.5pt, fill: grey, label) \ #sans(8pt, value)] }),
))

#let draw(it, numbered: true) = if it.type == "table" { draw-table(it) } else if it.type == "flow" { draw-flow(it) } else if it.type == "facts" {
  draw-facts(it)
} else if it.type == "bullets" { list(..it.items) } else if it.type == "figure" {
  let picture = image(bytes(it.svg), format: "svg", alt: it.alt)
  block(breakable: false, width: 100%, if numbered and it.caption != "" { figure(picture, caption: it.caption) } else {
    align(center, picture)
    if it.caption != "" { block(above: 0.4em, sans(7pt, fill: grey, it.caption)) }
  })
} else if it.style == "answer" {
  block(width: 100%, fill: wash, stroke: (left: 2pt + blue), inset: 7pt, breakable: false, text(size: 11pt, it.text))
} else if it.style == "heading" {
  block(above: 1em, below: 0.55em, sticky: true, sans(8.3pt, weight: "bold", it.text))
} else if it.style == "method" { par(text(size: 8.5pt, fill: grey, it.text)) } else { par(text(size: 10pt, it.text)) }

// Page one must stay one page, so it is scaled to fill it, however long its names and answers run.
#let (front, ..sections) = report.sections
#metadata(none) #label(front.id)
#layout(space => {
  let content = {
    grid(columns: (1fr, auto), align: bottom, sans(7pt, fill: grey, tracking: 0.5pt, upper(report.masthead)),
      if report.logo != () { image(bytes(report.logo), height: 10mm, width: 50mm, fit: "contain", alt: "Logo") })
    if "notice" in report { block(sans(8pt, weight: "bold", report.notice)) }
    block(above: 0.7em, below: 1em, sans(15pt, weight: "bold", report.title))
    set block(spacing: 1.15em)
    show regex("\\([−\\d.%]+ to [−\\d.%]+\\)"): box
    for it in front.blocks { draw(it, numbered: false) }
  }
  let fits(factor) = measure(block(width: space.width / factor, content)).height * factor <= space.height - 2pt
  let factor = range(112, 72, step: -3).map(step => step / 100).find(fits)
  if factor in (1.0, none) { content } else {
    place(scale(factor * 100%, origin: top + left, reflow: true, block(width: space.width / factor, content)))
  }
})

#if sections != () { pagebreak() }
#if sections.len() > 3 {
  block(sans(11.5pt, weight: "bold", fill: blue)[Contents])
  context sans(8pt, {
    let entries = query(heading).map(it => link(it.location(), {
      box(width: 1.8em, numbering(it.numbering, ..counter(heading).at(it.location())))
      [#it.body #box(width: 1fr, repeat(gap: 0.15em)[.]) #counter(page).at(it.location()).first()]
    }))
    let halves = entries.chunks(calc.max(1, calc.ceil(entries.len() / 2)))
    grid(columns: (1fr, 1fr), gutter: 2.5em, ..halves.map(half => half.join(linebreak())))
  })
}
#for (place, section) in sections.enumerate() {
  if section.appendix and not (place > 0 and sections.at(place - 1).appendix) { counter(heading).update(0) }
  set heading(numbering: if section.appendix { "A" } else { "1" })
  block(above: 1.8em, below: 0.8em, sticky: true, grid(
    columns: (1fr, auto), align: bottom, [#heading(section.title) #label(section.id)],
    if section.tripod != () { sans(6.5pt, fill: grey)[TRIPOD+AI #section.tripod.join(", ")] },
  ))
  for it in section.blocks { draw(it) }
}
