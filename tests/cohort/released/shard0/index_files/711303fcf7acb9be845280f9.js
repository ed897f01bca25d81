voxqlPreviews["711303fcf7acb9be845280f9"] = {"images":[],"masks":[],"notes":[]};
