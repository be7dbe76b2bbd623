// One figure on a page of its own size, to be saved as an image.
#set page(width: auto, height: auto, margin: 2pt)
#image(bytes(json(bytes(sys.inputs.content))), format: "svg")
