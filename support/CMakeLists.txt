dcg_add_layer(dcg_support m)
